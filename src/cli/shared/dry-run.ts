// `--dry-run` for every command that makes one write. The command runs as it always does, and its write goes to
// PreviewChange instead, so the two cannot come to differ.
import type { DescMethod } from "@bufbuild/protobuf";
import { MethodOptions_IdempotencyLevel } from "@bufbuild/protobuf/wkt";
import type { Transport } from "@connectrpc/connect";
import type { Command } from "commander";
import type { Write } from "../../gen/caproute/v1/audit_pb.js";
import type { Connection } from "./connection.js";
import { Finished } from "./failure.js";
import type { PlanOptions } from "./plan.js";

const TRIGGER_WRITES = ["create", "put", "pause", "resume", "delete"];

const WRITES: Readonly<Record<string, readonly string[]>> = {
  namespaces: ["update"],
  agents: ["create", "update", "disable", "enable", "drain", "undrain", "readmit", "transfer", "delete"],
  rules: ["put", "delete"],
  quotas: ["put", "delete"],
  preferences: ["put", "delete"],
  executors: ["put", "delete"],
  workflows: ["put", "delete"],
  workloads: ["create", "update", "delete"],
  schedules: TRIGGER_WRITES,
  subscriptions: TRIGGER_WRITES,
  connections: ["create", "update", "delete"],
  bindings: ["put", "delete"],
  tokens: ["revoke"],
};

function makesOneWrite(command: Command): boolean {
  return WRITES[command.parent?.name() ?? ""]?.includes(command.name()) ?? false;
}

/** Every command loads this file, and only those that need the plan load that. */
export async function addDryRuns(parent: Command): Promise<Command> {
  for (const command of parent.commands)
    if (makesOneWrite(command)) (await import("./plan.js")).addPlanOptions(command);
  return parent;
}

async function writeOf({ localName, name }: DescMethod, value: unknown): Promise<Pick<Write, "call">> {
  const { WriteSchema } = await import("../../gen/caproute/v1/audit_pb.js");
  if (!(localName in WriteSchema.field)) throw new Error(`${name} has no dry run, so nothing was sent`);
  return { call: { case: localName, value } as Write["call"] };
}

/** In a dry run, a transport that lets reads through, and at the write prints its plan and ends the command. */
export function unlessDryRun(command: Command, connection: Connection, transport: Transport): Transport {
  const options = command.opts<PlanOptions>();
  if (!options.dryRun || !makesOneWrite(command)) return transport;
  return {
    ...transport,
    async unary(method, signal, timeoutMs, header, input, values) {
      if (method.idempotency === MethodOptions_IdempotencyLevel.NO_SIDE_EFFECTS)
        return transport.unary(method, signal, timeoutMs, header, input, values);
      const { preview } = await import("./plan.js");
      // A command may name another namespace than its connection's.
      const { namespace = connection.namespace } = input as { namespace?: string };
      await preview({ ...connection, namespace }, { writes: [await writeOf(method, input)] }, options);
      throw new Finished();
    },
  };
}
