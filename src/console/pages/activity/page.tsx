import type { JSX } from "preact";
import type { Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { type Tab, TabbedPage } from "../../ui/tabbed-page.js";
import { Decisions } from "./decisions.js";
import { Drift } from "./drift.js";
import { Leases } from "./leases.js";
import { Queue } from "./queue.js";
import { TaskView } from "./task-view.js";
import { Tasks } from "./tasks.js";

function TasksTab({ path: [taskId] }: Place): JSX.Element {
  return taskId ? <TaskView key={taskId} taskId={taskId} /> : <Tasks />;
}

const FOR_ALL: readonly Tab[] = [
  { path: "tasks", title: "Tasks", View: TasksTab },
  { path: "leases", title: "Leases", View: Leases },
  { path: "queue", title: "Queue", View: Queue },
];

const FOR_READERS: readonly Tab[] = [
  ...FOR_ALL,
  { path: "decisions", title: "Decisions", View: Decisions },
  { path: "drift", title: "Drift", View: Drift },
];

export function ActivityPage(place: Place): JSX.Element {
  const tabs = useSession().isReader ? FOR_READERS : FOR_ALL;
  return (
    <TabbedPage section="activity" title="Activity" lead="What runs, what waits, and why." tabs={tabs} place={place} />
  );
}
