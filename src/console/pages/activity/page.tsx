import type { JSX } from "preact";
import type { Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { Empty } from "../../ui/loaded.js";
import { Page, Tabs } from "../../ui/page.js";
import { Decisions } from "./decisions.js";
import { Drift } from "./drift.js";
import { Leases } from "./leases.js";
import { Queue } from "./queue.js";
import { TaskView } from "./task-view.js";
import { Tasks } from "./tasks.js";
import "./activity.css";

const TABS = [
  { path: "tasks", title: "Tasks", View: Tasks, forReaders: false },
  { path: "leases", title: "Leases", View: Leases, forReaders: false },
  { path: "queue", title: "Queue", View: Queue, forReaders: false },
  { path: "decisions", title: "Decisions", View: Decisions, forReaders: true },
  { path: "drift", title: "Drift", View: Drift, forReaders: true },
];

export function ActivityPage({ path: [current = "tasks", taskId], query }: Place): JSX.Element {
  const { isReader } = useSession();
  const tabs = TABS.filter(({ forReaders }) => isReader || !forReaders);
  const tab = tabs.find(({ path }) => path === current);
  return (
    <Page title="Activity" lead="What runs, what waits, and why.">
      <Tabs section="activity" tabs={tabs} current={current} />
      {!tab && <Empty title="There is no such view">It does not exist, or your role may not open it.</Empty>}
      {tab && (current === "tasks" && taskId ? <TaskView key={taskId} taskId={taskId} /> : <tab.View query={query} />)}
    </Page>
  );
}
