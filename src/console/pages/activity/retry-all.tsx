import type { MessageInitShape } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { countOf } from "../../../core/words.js";
import { type ListTasksRequestSchema, type Task, TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { type Retries, retryEach, retryRequest, type Selection, selectRetries } from "../../../sdk/task-retries.js";
import { type Api, type Problem, problemOf } from "../../data/api.js";
import { useSession } from "../../data/session.js";
import { useTicks } from "../../data/use-ticks.js";
import { refreshReads } from "../../data/use-write.js";
import { Modal } from "../../ui/form/modal.js";
import { plainWords } from "../../ui/form/words.js";
import { Notice, ProblemNotice } from "../../ui/loaded.js";
import { wordsOf } from "../../ui/marks.js";
import { taskHref } from "./task-actions.js";

const ENDED = [TaskState.FAILED, TaskState.UNROUTABLE, TaskState.CANCELLED, TaskState.SUCCEEDED];
const MOST_RETRIES = 10_000;
const MOST_PAGES = 200;
const MOST_REFUSALS_SHOWN = 20;
/** A browser has six connections to a host, and the live pages need some. */
const CALLS_AT_ONCE = 3;
const STOPPED = "You stopped it.";

type TaskFilter = MessageInitShape<typeof ListTasksRequestSchema>;
type Chosen = Selection<string>;

async function choose(api: Api, filter: TaskFilter, signal: AbortSignal): Promise<Chosen> {
  let pageToken = "";
  async function* matching(): AsyncIterable<Task> {
    for (let pages = 0; pages === 0 || (pageToken && pages < MOST_PAGES); pages++) {
      const page = await api.tasks.listTasks({ ...filter, pageSize: 1_000, pageToken }, { signal });
      pageToken = page.nextPageToken;
      yield* page.tasks;
    }
  }
  const chosen = await selectRetries(matching(), MOST_RETRIES, ({ taskId }) => taskId);
  return { ...chosen, truncated: chosen.truncated || pageToken !== "" };
}

function Plan({
  chosen: { tasks, skipped, delegated, truncated },
  state,
}: {
  chosen: Chosen;
  state: string;
}): JSX.Element {
  return (
    <>
      <p>
        {tasks.length === 0
          ? "There is nothing to retry."
          : `This retries ${countOf(tasks.length, `${state} task`)}. Each new task gets the same terms and input.`}
        {skipped > 0 && ` It skips ${countOf(skipped, "task")} with a retry already.`}
        {delegated > 0 && ` ${delegated} had a parent, and can be retried only while that is running.`}
      </p>
      {truncated && (
        <Notice tone="warn">Older tasks may match too. Run this again afterwards, or choose an earlier time.</Notice>
      )}
    </>
  );
}

function Progress({ retries, total, isOver }: { retries: Retries; total: number; isOver: boolean }): JSX.Element {
  const { made, refused, skipped, stop } = retries;
  const done = made.length + refused.length + skipped;
  const unroutable = made.filter(({ state }) => state === TaskState.UNROUTABLE).length;
  useTicks(!isOver && 200);
  return (
    <>
      <progress aria-label="Retrying" value={done} max={total} />
      <p role="status" aria-busy={!isOver}>
        Retried {made.length} of {countOf(total, "task")}.
        {unroutable > 0 && ` ${unroutable} of the new ones cannot be routed.`}
        {skipped > 0 && ` Someone else retried ${skipped} first.`}
      </p>
      {isOver && done < total && (
        <Notice tone="warn">
          {stop} Run it again for the {countOf(total - done, "task")} left; none is retried twice.
        </Notice>
      )}
      {refused.length > 0 && (
        <Notice tone="warn">
          <strong>{refused.length} could not be retried</strong>
          <ul class="effects">
            {refused.slice(0, MOST_REFUSALS_SHOWN).map(({ taskId, message }) => (
              <li key={taskId}>
                <a href={taskHref(taskId)}>{taskId}</a>: {plainWords({ message, field: "" })}
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}

function RetryDialog({ filter, onClose }: { filter: TaskFilter; onClose(): void }): JSX.Element {
  const { api } = useSession();
  // Not a live read: exactly the tasks that were counted are retried.
  const [chosen, setChosen] = useState<Chosen>();
  const [problem, setProblem] = useState<Problem>();
  const [retries] = useState<Retries>({ made: [], refused: [], skipped: 0 });
  const [step, setStep] = useState<"running" | "over">();
  function stop(): void {
    retries.stop ??= STOPPED;
  }
  useEffect(() => {
    const reading = new AbortController();
    choose(api, filter, reading.signal).then(setChosen, (error) => setProblem(problemOf(error)));
    return () => {
      reading.abort();
      stop();
    };
  }, []);
  const taskIds = chosen?.tasks ?? [];
  async function run(): Promise<void> {
    setStep("running");
    await retryEach(taskIds, retries, {
      callsAtOnce: CALLS_AT_ONCE,
      retry: async (taskId) => (await api.tasks.retryTask(retryRequest(taskId))).task as Task,
      messageOf: (error) => plainWords(problemOf(error)),
    });
    setStep("over");
    void refreshReads();
  }
  const state = wordsOf(TaskState[filter.state ?? TaskState.UNSPECIFIED]);
  return (
    <Modal title={`Retry all ${state} tasks that match?`} held={step === "running"} onClose={onClose}>
      <ProblemNotice problem={problem} />
      <div class="stack" aria-live="polite">
        {!step && !problem && (chosen ? <Plan chosen={chosen} state={state} /> : <p>Counting the tasks…</p>)}
      </div>
      {step && <Progress retries={retries} total={taskIds.length} isOver={step === "over"} />}
      <div class="row end">
        <button type="button" data-leave onClick={step === "running" ? stop : onClose}>
          {step ? { running: "Stop", over: "Close" }[step] : "Cancel"}
        </button>
        {!step && taskIds.length > 0 && (
          <button type="button" class="primary" onClick={focusingStop(run)}>
            Retry {countOf(taskIds.length, "task")}
          </button>
        )}
      </div>
    </Modal>
  );
}

/** The button goes once it is pressed, so the keyboard moves to the one before it. */
function focusingStop(run: () => Promise<void>): (event: { currentTarget: Element }) => void {
  return ({ currentTarget }) => {
    (currentTarget.previousElementSibling as HTMLElement).focus();
    void run();
  };
}

/** Retries all that a list's filters match, on every page. It needs a state that tasks end in. */
export function RetryAll({ filter }: { filter: TaskFilter }): JSX.Element {
  const [opened, setOpened] = useState<TaskFilter>();
  return (
    <>
      {ENDED.includes(filter.state ?? 0) && (
        <div class="row">
          <button type="button" onClick={() => setOpened(filter)}>
            Retry all that match
          </button>
        </div>
      )}
      {opened && <RetryDialog filter={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
