import type { JSX } from "preact";
import type { Place } from "../../data/place.js";
import { type Tab, TabbedPage } from "../../ui/tabbed-page.js";
import { Approvals } from "./approvals.js";
import { Connections } from "./connections.js";
import { Deliveries } from "./deliveries.js";
import { PendingCount } from "./pending-count.js";
import { Schedules } from "./schedules.js";
import { Subscriptions } from "./subscriptions.js";

const TABS: readonly Tab[] = [
  { path: "approvals", title: "Approvals", View: Approvals, Mark: () => <PendingCount of="approvals" /> },
  { path: "connections", title: "Connections", View: Connections, Mark: () => <PendingCount of="connections" /> },
  { path: "schedules", title: "Schedules", View: Schedules },
  { path: "subscriptions", title: "Subscriptions", View: Subscriptions },
  { path: "deliveries", title: "Deliveries", View: Deliveries },
];

export const TriggersMark = (): JSX.Element => <PendingCount />;

export function TriggersPage(place: Place): JSX.Element {
  return (
    <TabbedPage
      section="triggers"
      title="Triggers"
      lead="Tasks that start at set times and on outside events."
      tabs={TABS}
      place={place}
    />
  );
}
