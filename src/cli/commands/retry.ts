import { Command, Option } from "commander";
import { type Task, TaskService, TaskState, TaskStateSchema } from "../../gen/caproute/v1/task_pb.js";
import { type Retries, type Selection, selectRetries } from "../../sdk/task-retries.js";
import { reportTask } from "../input/task-start.js";
import { examples, parseCount, parseName } from "../shared/arguments.js";
import { type Connection, connect } from "../shared/connection.js";
import { EXIT } from "../shared/failure.js";
import { counted, printError, printLines, printValue, printWarnings } from "../shared/output.js";
import { type Progress, withProgress } from "../shared/progress.js";
import {
  addTaskFilterOptions,
  type TaskFilter,
  type TaskFilterOptions,
  taskFilterFields,
} from "../shared/task-filter.js";
import { isOpen, stateText, taskIn } from "../shared/task-progress.js";
import { retryTask, retryTasks } from "../shared/task-retry.js";
import { printTaskRows, taskRow } from "../shared/task-view.js";

interface RetryOptions extends TaskFilterOptions {
  readonly dryRun?: boolean;
  readonly wait?: boolean;
  readonly quiet?: boolean;
  readonly limit: number;
}

/** Only a dry run keeps the tasks' rows. */
type Chosen = Selection<{ taskId: string; row?: string[] }>;

const ENDED_STATES = ["failed", "unroutable", "cancelled", "succeeded"];
const PAGE_SIZE = 1_000;

async function* matching(
  { client, namespace }: Connection,
  filter: TaskFilter,
  update: Progress["update"],
): AsyncGenerator<Task> {
  let [pageToken, count] = ["", 0];
  do {
    const page = await client(TaskService).listTasks({ namespace, ...filter, pageSize: PAGE_SIZE, pageToken });
    yield* page.tasks;
    pageToken = page.nextPageToken;
    count += page.tasks.length;
    update(`Finding tasks: ${count} so far`);
  } while (pageToken !== "");
}

async function select(found: AsyncIterable<Task> | Task[], { limit, dryRun }: RetryOptions): Promise<Chosen> {
  const keep = (task: Task) => ({ taskId: task.taskId, row: dryRun ? taskRow(task) : undefined });
  const selection = await selectRetries(found, limit, keep);
  if (selection.truncated) printWarnings([`only the newest ${limit} are taken; raise --limit for more`]);
  return selection;
}

function skippedText(skipped: number): string {
  return skipped > 0 ? `; skipped ${skipped} already retried` : "";
}

function printDryRun({ json }: Connection, selection: Chosen): void {
  const { tasks, skipped: skippedCount, truncated } = selection;
  if (json) {
    printValue({ taskIds: tasks.map(({ taskId }) => taskId), skippedCount, truncated });
    return;
  }
  if (tasks.length > 0) printTaskRows(tasks.map(({ row = [] }) => row));
  printLines(`Dry run, nothing was written: would retry ${counted(tasks.length, "task")}${skippedText(skippedCount)}.`);
  if (selection.delegated > 0)
    printLines(`${selection.delegated} of them had a parent, and can be retried only while that is live.`);
}

function printSummary({ json }: Connection, selection: Chosen, { made, refused, skipped, stop }: Retries): void {
  const skippedCount = selection.skipped + skipped;
  const unroutable = made.filter(({ state }) => state === TaskState.UNROUTABLE).length;
  const leftCount = selection.tasks.length - made.length - refused.length - skipped;
  if (json) {
    const retried = made.map((retry) => ({ ...retry, state: TaskStateSchema.value[retry.state]?.name }));
    printValue({ retried, refused, skippedCount, leftCount, truncated: selection.truncated });
  } else {
    const parts = [
      `Retried ${counted(made.length, "task")}`,
      unroutable > 0 ? ` (${unroutable} unroutable)` : "",
      skippedText(skippedCount),
      refused.length > 0 ? `; ${refused.length} could not be retried` : "",
    ];
    printLines(`${parts.join("")}.`);
  }
  if (leftCount > 0) printError(`${stop}; run the command again for the ${counted(leftCount, "task")} left`);
  if (leftCount + refused.length > 0) process.exitCode = EXIT.error;
  else if (unroutable > 0) process.exitCode = EXIT.refused;
}

async function retryOne(connection: Connection, taskId: string, options: RetryOptions): Promise<void> {
  const { client, namespace } = connection;
  const read = async (id: string): Promise<Task> =>
    taskIn(await client(TaskService).getTask({ namespace, taskId: id }));
  const task = await read(taskId);
  if (isOpen(task)) throw new Error(`task ${taskId} is still ${stateText(task)}; wait for its end, or cancel it`);
  if (options.dryRun) return printDryRun(connection, await select([task], options));
  const earlier = task.retriedByTaskId;
  if (earlier) printWarnings([`no task was made: ${taskId} already has the retry ${earlier}; retry that for another`]);
  await reportTask(connection, await (earlier ? read(earlier) : retryTask(connection, taskId)), options);
}

async function retry(taskId: string | undefined, options: RetryOptions, command: Command): Promise<void> {
  const connection = connect(command);
  const filter = taskFilterFields(options);
  if (taskId !== undefined) {
    if (Object.values(filter).some(Boolean)) throw new Error("give a task's id or a filter, not both");
    return retryOne(connection, taskId, options);
  }
  const { state } = options;
  if (state === undefined) {
    throw new Error(`give a task's id, or --state with a state that tasks end in: ${ENDED_STATES.join(", ")}`);
  }
  if (options.wait || options.quiet)
    throw new Error(`--${options.wait ? "wait" : "quiet"} is for one task; give its id`);
  const selection = await withProgress("Finding tasks", (update) =>
    select(matching(connection, filter, update), options),
  );
  if (options.dryRun) return printDryRun(connection, selection);
  const taskIds = selection.tasks.map((task) => task.taskId);
  printSummary(connection, selection, await retryTasks(connection, taskIds));
}

export function retryCommand(): Command {
  const command = new Command("retry")
    .summary("make a new task from an ended one, or from each that a filter finds")
    .description(
      "Makes a new task with an ended one's terms and input. A task that already has a retry gets no second one, " +
        "so the command is safe to interrupt and run again. A filter needs --state.",
    )
    .argument("[task-id]", "the task, unless a filter is given", parseName);
  return addTaskFilterOptions(command, ENDED_STATES)
    .option(
      "--limit <count>",
      "how many to retry at most; it takes the newest, and retries them oldest first",
      parseCount,
      100_000,
    )
    .option("--dry-run", "list the tasks that it would try, and change nothing")
    .addOption(new Option("--wait", "for one task: follow the new one, and exit as dispatch does").conflicts("dryRun"))
    .addOption(new Option("-q, --quiet", "for one task: print only the new one's id").conflicts(["wait", "dryRun"]))
    .addHelpText("after", examples('tasks retry "$TASK" --wait', "tasks retry --state failed --since 12h --dry-run"))
    .action(retry);
}
