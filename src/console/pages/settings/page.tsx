import type { JSX } from "preact";
import type { Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { type Tab, TabbedPage } from "../../ui/tabbed-page.js";
import { Bindings } from "./bindings.js";
import { Executors } from "./executors.js";
import { Rules } from "./rules.js";
import { Tokens } from "./tokens.js";
import { Workflows } from "./workflows.js";

const TABS: readonly Tab[] = [
  { path: "rules", title: "Rules", View: Rules },
  { path: "tokens", title: "Tokens", View: Tokens },
  { path: "bindings", title: "Bindings", View: Bindings },
  { path: "executors", title: "Executors", View: Executors },
  { path: "workflows", title: "Workflows", View: Workflows },
];

export function SettingsPage(place: Place): JSX.Element {
  const { isAdmin } = useSession();
  const tabs = TABS.filter(({ path }) => isAdmin || path !== "tokens");
  return (
    <TabbedPage
      section="settings"
      title="Settings"
      lead="Who may do what, and where agents run."
      tabs={tabs}
      place={place}
    />
  );
}
