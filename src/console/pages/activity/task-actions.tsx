import type { JSX } from "preact";
import { type Task, TaskService, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { retryRequest } from "../../../sdk/task-retries.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { nameOf } from "./task-marks.js";

export function labelsOf({ labels }: Task): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

export function taskHref(taskId: string): string {
  return hrefOf(["activity", "tasks", taskId]);
}

function Which({ task: { taskId, route } }: { task: Task }): JSX.Element {
  return (
    <p>
      Task <code>{taskId}</code>, for {route?.principal}.
    </p>
  );
}

/** For a task that has ended. One that has a retry gets no second, but a link to it. */
export function RetryButton({ task, onMade }: { task: Task; onMade?(retry: Task): void }): JSX.Element | null {
  const { isAdmin, mayDispatch, principal } = useSession();
  if (task.retriedByTaskId) return <a href={taskHref(task.retriedByTaskId)}>See its retry</a>;
  if (!task.endTime || !(isAdmin || (mayDispatch && task.owner === principal))) return null;
  return (
    <ConfirmButton
      label="Retry"
      subject={nameOf(task.route)}
      danger={false}
      method={TaskService.method.retryTask}
      request={retryRequest(task.taskId)}
      onDone={(response) => response?.task && onMade?.(response.task)}
    >
      <Which task={task} />
      <p>
        A new task gets the same terms and input.
        {task.state === TaskState.SUCCEEDED && " This one succeeded, so its work will be done twice."}
        {task.route?.parentLeaseId && " It was delegated, so its parent must still be running."}
      </p>
    </ConfirmButton>
  );
}

/** A caller sees only its own tasks and those below them, and may cancel all of these. */
export function CancelButton({ task }: { task: Task }): JSX.Element | null {
  if (!useSession().mayDispatch || task.endTime) return null;
  return (
    <ConfirmButton
      label="Cancel task"
      subject={nameOf(task.route)}
      method={TaskService.method.cancelTask}
      request={{ taskId: task.taskId }}
    >
      <Which task={task} />
      <p>It ends for good, with all that was delegated from it, and its agents are told to stop.</p>
    </ConfirmButton>
  );
}
