import type { JSX } from "preact";
import type { Place } from "../../data/place.js";
import { TabbedPage } from "../../ui/tabbed-page.js";
import { Preferences } from "./preferences.js";
import { Quotas } from "./quotas.js";
import "./policy.css";

const TABS = [
  { path: "quotas", title: "Quotas", View: Quotas },
  { path: "preferences", title: "Preferences", View: Preferences },
];

export function PolicyPage(place: Place): JSX.Element {
  const lead = "How much work may run, and which agents should get it.";
  return <TabbedPage section="policy" title="Policy" lead={lead} tabs={TABS} place={place} />;
}
