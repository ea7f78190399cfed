import type { ComponentChildren, JSX } from "preact";
import { hrefOf } from "../data/place.js";
import { useCaller } from "./use-caller.js";

const MOST_LINKS = 20;

interface Leavable {
  /** Unset if the server checks no tokens. */
  readonly onSignOut: (() => void) | undefined;
}

function Refusal({
  title,
  children,
  onSignOut,
}: Leavable & { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <main class="gate">
      <div class="card stack padded">
        <h1>{title}</h1>
        {children}
        {onSignOut && (
          <button type="button" onClick={onSignOut}>
            Sign out
          </button>
        )}
      </div>
    </main>
  );
}

interface NoAccessProps extends Leavable {
  /** Empty if the address names none. */
  readonly namespace: string;
  /** The issuer knows this person, and no binding does. */
  readonly isUnbound: boolean;
  readonly unverified: string | undefined;
}

/** For an address whose namespace is not the caller's. Another is offered, and never opened in its place. */
export function NoAccess({ namespace, isUnbound, unverified, onSignOut }: NoAccessProps): JSX.Element {
  const caller = useCaller("").data;
  const own = caller?.namespaces.length === 0 ? ["default"] : (caller?.namespaces ?? []);
  return (
    <Refusal title={`You have no role ${namespace ? `in ${namespace}` : "here"}`} onSignOut={onSignOut}>
      <p>
        {isUnbound
          ? "You are signed in, but no binding matches your account. Ask an admin for one: this page opens once there is."
          : "This address names a namespace that you cannot open, so nothing is shown."}
      </p>
      {unverified && <p>{unverified}.</p>}
      {own.slice(0, MOST_LINKS).map((name) => (
        <a key={name} class="button" href={hrefOf([], { ns: name })}>
          Open {name}
        </a>
      ))}
    </Refusal>
  );
}

export function AgentToken({ principal, onSignOut }: Leavable & { principal: string }): JSX.Element {
  return (
    <Refusal title="The console has nothing for an agent's token" onSignOut={onSignOut}>
      <p>
        This token lets <code>{principal}</code> register and take tasks. Sign out, and use an admin's, a viewer's or a
        caller's token.
      </p>
    </Refusal>
  );
}
