import type { JSX } from "preact";
import type { Task } from "../../../gen/caproute/v1/task_pb.js";
import { Notice } from "../../ui/loaded.js";
import { Badge } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { useTaskEvents } from "./use-task-events.js";

/** What a task's attempts emit, as it comes. */
export function TaskEvents({ task: { taskId, attempts, endTime } }: { task: Task }): JSX.Element | null {
  const { lines, count, state, failure } = useTaskEvents(taskId);
  if (endTime && count === 0 && !failure) return null;
  const cut =
    count > lines.length &&
    `The last ${lines.length} of ${count.toLocaleString("en")} events. “caproute tasks get ID --wait” prints them all.`;
  return (
    <Card
      title="Streamed output"
      lead={cut}
      actions={state !== "ended" && <Badge tone={state === "live" ? "info" : "warn"}>{state}</Badge>}
    >
      {failure && <Notice tone="bad">The stream ended early: {failure}</Notice>}
      {count === 0 ? (
        <p class="muted">Its agent has sent nothing so far.</p>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
        <section class="task-events" aria-label="Streamed output" tabIndex={0}>
          <div>
            {[...new Set(lines.map(({ attempt }) => attempt))].map((attempt) => (
              <div key={attempt}>
                {attempts.length > 1 && <p class="muted">Attempt {attempt}</p>}
                <pre>{lines.flatMap((line) => (line.attempt === attempt ? line.text : [])).join("\n")}</pre>
              </div>
            ))}
          </div>
        </section>
      )}
    </Card>
  );
}
