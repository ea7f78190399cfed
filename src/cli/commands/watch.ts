import { once } from "node:events";
import { Code } from "@connectrpc/connect";
import { Command } from "commander";
import { AuditService, ChangeSchema } from "../../gen/caproute/v1/audit_pb.js";
import { CaprouteError } from "../../sdk/error.js";
import { examples, parseName } from "../shared/arguments.js";
import { printChangeLine } from "../shared/change-line.js";
import { connect } from "../shared/connection.js";
import { follow } from "../shared/follow.js";
import { jsonOf, printProgress, printValue } from "../shared/output.js";

interface Options {
  readonly after?: string;
  readonly kinds?: string[];
}

const KINDS = ChangeSchema.fields.filter(({ oneof }) => oneof).map(({ name }) => name);
const SIGNALS = ["SIGINT", "SIGTERM"] as const;

function collectKinds(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").map(parseName)];
}

async function watch({ after, kinds }: Options, command: Command): Promise<void> {
  const connection = connect(command);
  const { client, namespace, json } = connection;
  const stop = new AbortController();
  const { signal } = stop;
  let cursor: string | undefined;
  const tellCursor = (): unknown => cursor && printProgress(`to go on from here, add --after ${cursor}`);
  function interrupt(): void {
    tellCursor();
    stop.abort();
  }
  for (const name of SIGNALS) process.once(name, interrupt);
  // Unlike other commands, it has nothing to finish once its reader has left.
  process.stdout.once("error", () => stop.abort());

  const messages = follow(
    connection,
    (from, options) => client(AuditService).watch({ namespace, kinds, after: from }, options),
    {
      after,
      signal,
      isEndless: true,
      onOutage(problem) {
        // A server that has never answered is most likely a wrong address.
        if (cursor === undefined) throw new Error(problem);
      },
    },
  );
  try {
    for await (const message of messages) {
      if (cursor === undefined) printProgress(`watching after ${after ?? message.cursor}`);
      for (const change of message.changes) {
        if (json) printValue(jsonOf(ChangeSchema, change), 0);
        else printChangeLine(change);
        cursor = change.cursor;
        // A slow reader holds up the stream, and fills no memory here.
        if (process.stdout.writableNeedDrain) await once(process.stdout, "drain", { signal });
      }
      cursor = message.cursor;
    }
  } catch (error) {
    if (signal.aborted) return;
    const { cause } = error as Error;
    if (cause instanceof CaprouteError && cause.code === Code.Unauthenticated) tellCursor();
    throw error;
  } finally {
    for (const name of SIGNALS) process.off(name, interrupt);
  }
}

export function watchCommand(): Command {
  return new Command("watch")
    .summary("print changes as they happen")
    .description("print the namespace's changes as they happen, through any outage, until it is stopped")
    .option(
      "--kinds <kinds>",
      `only these, with commas between: ${KINDS.join(", ")} (default: all)`,
      Object.assign(collectKinds, { choices: KINDS }),
    )
    .option("--after <cursor>", "begin after the cursor of a list or of an earlier watch (default: now)", parseName)
    .addHelpText("after", examples("watch --kinds agent,rule", "watch --kinds task --json"))
    .action(watch);
}
