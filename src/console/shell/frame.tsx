import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Role } from "../../gen/caproute/v1/token_pb.js";
import { outage } from "../data/api.js";
import { keepFresh } from "../data/keep-fresh.js";
import { hrefOf, type Place } from "../data/place.js";
import { useSession } from "../data/session.js";
import { useStore } from "../data/store.js";
import logo from "../logo.svg";
import { SearchBox } from "../pages/search/box.js";
import { Empty } from "../ui/loaded.js";
import { Page } from "../ui/page.js";
import { NamespacePicker } from "./namespace-picker.js";
import { SECTIONS } from "./sections.js";

interface FrameProps {
  readonly place: Place;
  readonly onSignOut: (() => void) | undefined;
}

export function Frame({ place, onSignOut }: FrameProps): JSX.Element {
  const session = useSession();
  const open = SECTIONS.filter((section) => section.isOpen(session));
  const [first = open[0]?.path, ...rest] = place.path;
  const current = open.find(({ path }) => path === first);
  const marked = current?.under ?? first;
  const main = useRef<HTMLElement>(null);
  useEffect(() => keepFresh(session), [session.api, session.role]);
  useEffect(() => {
    document.title = `${current?.title ?? "No such page"} · ${session.namespace} · caproute`;
  }, [current, session.namespace]);
  return (
    <div class="frame">
      <header class="side">
        {/* Not a link, since the address's fragment names the page. */}
        <button type="button" class="skip" onClick={() => main.current?.focus()}>
          Skip to the page
        </button>
        <a class="brand" href={hrefOf([])}>
          <img src={logo} alt="" /> caproute
        </a>
        <NamespacePicker section={marked} />
        <SearchBox place={place} />
        <nav aria-label="Sections">
          {open
            .filter(({ icon }) => icon)
            .map(({ path, title, icon, Mark }) => (
              <a key={path} href={hrefOf([path])} aria-current={path === marked ? "page" : undefined}>
                <svg viewBox="0 0 20 20" aria-hidden="true">
                  <path d={icon} />
                </svg>
                {title}
                {Mark && <Mark />}
              </a>
            ))}
        </nav>
        <div class="who">
          <span>
            {session.principal} <span class="muted">· {Role[session.role].toLowerCase()}</span>
          </span>
          {onSignOut && (
            <button type="button" class="small" onClick={onSignOut}>
              Sign out
            </button>
          )}
        </div>
      </header>
      <main key={`${session.namespace} ${first}`} ref={main} tabIndex={-1}>
        <Outage />
        {current ? (
          <current.View path={rest} query={place.query} />
        ) : (
          <Page title="No such page">
            <Empty title="There is nothing at this address">It does not exist, or your role may not open it.</Empty>
          </Page>
        )}
      </main>
    </div>
  );
}

function Outage(): JSX.Element | null {
  const message = useStore(outage);
  return message ? (
    <p class="notice bad lost" role="alert">
      <strong>Connection lost.</strong> {message} What you see may be out of date. Trying again…
    </p>
  ) : null;
}
