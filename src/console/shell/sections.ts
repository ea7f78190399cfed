import type { ComponentType } from "preact";
import type { Place } from "../data/place.js";
import type { Session } from "../data/session.js";
import { ActivityPage } from "../pages/activity/page.js";
import { AgentsPage } from "../pages/agents/page.js";
import { ExplainPage } from "../pages/explain/page.js";
import { GroupPage } from "../pages/groups/page.js";
import { NewTaskPage } from "../pages/new-task/page.js";
import { OverviewPage } from "../pages/overview/page.js";
import { PolicyPage } from "../pages/policy/page.js";
import { SearchPage } from "../pages/search/page.js";
import { SettingsPage } from "../pages/settings/page.js";
import { TriggersMark, TriggersPage } from "../pages/triggers/page.js";
import { WorkloadsPage } from "../pages/workloads/page.js";

export interface Section {
  readonly path: string;
  readonly title: string;
  /** A stroked path on a 20 by 20 grid. A section without one is not in the navigation. */
  readonly icon?: string;
  /** The section that the navigation marks in its place. */
  readonly under?: string;
  /** Shown after its title in the navigation. */
  readonly Mark?: ComponentType;
  /** It is given the place below its own path. */
  readonly View: ComponentType<Place>;
  isOpen(session: Session): boolean;
}

const readers = ({ isReader }: Session): boolean => isReader;
const everyone = (): boolean => true;

export const SECTIONS: readonly Section[] = [
  {
    path: "overview",
    title: "Overview",
    View: OverviewPage,
    isOpen: readers,
    icon: "M3 3h6v8H3zM12 3h5v4h-5zM12 10h5v7h-5zM3 14h6v3H3z",
  },
  {
    path: "agents",
    title: "Agents",
    View: AgentsPage,
    isOpen: readers,
    icon: "M3 4h14v5H3zM3 11h14v5H3zM6 6.5h.01M6 13.5h.01",
  },
  { path: "explain", title: "Explain", View: ExplainPage, isOpen: everyone, icon: "M3 4h14l-5.5 6.5V16l-3 1v-6.5z" },
  {
    path: "workloads",
    title: "Workloads",
    View: WorkloadsPage,
    isOpen: everyone,
    icon: "M10 3l7 3.5-7 3.5-7-3.5zM3 10l7 3.5 7-3.5M3 13.5l7 3.5 7-3.5",
  },
  {
    path: "new-task",
    title: "New task",
    View: NewTaskPage,
    isOpen: ({ mayDispatch }) => mayDispatch,
    icon: "M6 4l10 6-10 6z",
  },
  { path: "activity", title: "Activity", View: ActivityPage, isOpen: everyone, icon: "M2 10h3.5l2.5-6 4 12 2.5-6H18" },
  { path: "policy", title: "Policy", View: PolicyPage, isOpen: readers, icon: "M4 16a7.5 7.5 0 1 1 12 0zM10 12l3-4" },
  {
    path: "triggers",
    title: "Triggers",
    View: TriggersPage,
    Mark: TriggersMark,
    isOpen: readers,
    icon: "M11 2L4 11h5.5L9 18l7-9h-5.5z",
  },
  {
    path: "settings",
    title: "Settings",
    View: SettingsPage,
    isOpen: readers,
    icon: "M3 6h14M3 14h14M7 3.5v5M13 11.5v5",
  },
  { path: "groups", title: "Group", View: GroupPage, isOpen: readers, under: "agents" },
  { path: "search", title: "Search", View: SearchPage, isOpen: everyone },
];
