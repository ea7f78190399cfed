// Payloads are stored apart from their tasks, and never change. Most are wanted again within milliseconds of their commit,
// on the replica that made it, so small ones are remembered for a while.
import type { JsonObject } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { TaskRow } from "../../core/fleet/rows/work.js";
import { Memo } from "../../core/memo.js";
import type { Turn } from "../../engine/command.js";

const LONGEST_REMEMBERED = 16_384;
/** As an output it is not stored, which saves a write. */
const EMPTY = "{}";

type Part = "input" | "output";

export interface Payload {
  readonly input?: JsonObject;
  readonly output?: JsonObject;
}

const recent = new Memo<string>((text) => 2 * text.length);

/** One process can hold several replicas. */
function keyOf(replica: string, namespace: string, id: string, part: Part): string {
  return `${part} ${id} ${namespace} ${replica}`;
}

function remember(turn: Turn, id: string, part: Part, text: string): void {
  if (text.length <= LONGEST_REMEMBERED)
    turn.afterCommit(() => recent.set(keyOf(turn.draft.replica, turn.namespace, id, part), text));
}

export function storeInput(turn: Turn, id: string, input: string): void {
  turn.history.insert("payload", { id, input, output: null });
  remember(turn, id, "input", input);
}

export function storeOutput(turn: Turn, id: string, output: string): void {
  if (output !== EMPTY) turn.history.update("payload", id, { output });
  remember(turn, id, "output", output);
}

/** So many of the largest are a few megabytes. */
const MOST_READ = 16;

/** One probe for each id. Given a list, the planner would scan all of a namespace that its statistics call small. */
function select(part: Part): string {
  return `select id, coalesce(${part}, '${EMPTY}') as text from unnest($2::text[]) wanted,
    lateral (select id, ${part} from task_payload where namespace = $1 and id = wanted offset 0) found`;
}

/** One part as JSON text for the first of these tasks, and for as many after it as one query gets. Undefined for one that was pruned. */
async function readPart(
  { database, engine }: Context,
  asker: Asker,
  part: Part,
  ids: readonly string[],
): Promise<(string | undefined)[]> {
  const { namespace } = asker;
  const texts: (string | undefined)[] = [];
  const missing: string[] = [];
  for (const id of ids) {
    const text = recent.peek(keyOf(engine.replicaId, namespace, id, part));
    if (text === undefined && missing.length === MOST_READ) break;
    if (text === undefined) missing.push(id);
    texts.push(text);
  }
  if (missing.length === 0) return texts;
  const rows = await database.for(asker).query<{ id: string; text: string }>(select(part), [namespace, missing]);
  const stored = new Map(rows.map(({ id, text }) => [id, text]));
  return texts.map((text, at) => text ?? stored.get(ids[at] as string));
}

/** The first texts that together are within `most` characters, and at least one. */
function within<Text>(texts: readonly Text[], most: number, lengthOf: (text: Text) => number): Text[] {
  let length = 0;
  const over = texts.findIndex((text, at) => {
    length += lengthOf(text);
    return at > 0 && length > most;
  });
  return over < 0 ? [...texts] : texts.slice(0, over);
}

/** The inputs of the first of these tasks: at least one, and past that `most` characters in all. */
export async function readInputs(
  context: Context,
  asker: Asker,
  ids: readonly string[],
  most = 0,
): Promise<(string | undefined)[]> {
  return within(await readPart(context, asker, "input", ids), most, (text) => text?.length ?? 0);
}

/** The same with the outputs of those that have succeeded. A payload is empty if its task has been pruned. */
export async function readPayloads(
  context: Context,
  asker: Asker,
  tasks: readonly TaskRow[],
  most = 0,
): Promise<Payload[]> {
  const inputs = await readInputs(
    context,
    asker,
    tasks.map(({ id }) => id),
    most,
  );
  const succeeded = tasks.slice(0, inputs.length).filter(({ state }) => state === "SUCCEEDED");
  const read = await readPart(
    context,
    asker,
    "output",
    succeeded.map(({ id }) => id),
  );
  const outputs = new Map(read.map((text, at) => [succeeded[at], text]));
  const unread = succeeded[read.length];
  const pairs = inputs
    .slice(0, unread && tasks.indexOf(unread))
    .map((input, at) => [input, outputs.get(tasks[at])] as const);
  return within(pairs, most, ([input = "", output = ""]) => input.length + output.length).map(([input, output]) => ({
    input: input === undefined ? undefined : JSON.parse(input),
    output: output === undefined ? undefined : JSON.parse(output),
  }));
}
