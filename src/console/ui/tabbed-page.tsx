import type { ComponentType, JSX } from "preact";
import type { Place } from "../data/place.js";
import { hrefOf } from "../data/place.js";
import { Empty } from "./loaded.js";
import { Page } from "./page.js";

export interface Tab {
  readonly path: string;
  readonly title: string;
  /** Shown after its title. */
  readonly Mark?: ComponentType;
  readonly View: ComponentType<Place>;
}

interface Props {
  readonly section: string;
  readonly title: string;
  readonly lead: string;
  readonly tabs: readonly Tab[];
  readonly place: Place;
}

/** A section whose first path segment picks a tab. Without one it shows the first. */
export function TabbedPage({ section, title, lead, tabs, place }: Props): JSX.Element {
  const [current = tabs[0]?.path ?? "", ...path] = place.path;
  const View = tabs.find((tab) => tab.path === current)?.View;
  return (
    <Page title={title} lead={lead}>
      <nav class="tabs" aria-label="Views">
        {tabs.map((tab) => (
          <a key={tab.path} href={hrefOf([section, tab.path])} aria-current={tab.path === current ? "page" : undefined}>
            {tab.title}
            {tab.Mark && <tab.Mark />}
          </a>
        ))}
      </nav>
      {View ? (
        <View path={path} query={place.query} />
      ) : (
        <Empty title="There is no such view">It does not exist, or your role may not open it.</Empty>
      )}
    </Page>
  );
}
