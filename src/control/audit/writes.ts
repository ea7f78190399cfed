// A preview tries a write by running that RPC's own handler, on an engine that only hands over what it was asked to
// commit. So a preview and its write cannot come to differ.
import type { Context } from "../../api/context.js";
import { required } from "../../api/fields.js";
import { namespaceOf } from "../../api/namespace.js";
import type { Applied } from "../../api/resource/section.js";
import type { Call, Rpc } from "../../api/service.js";
import { differenceOf } from "../../core/fleet/difference.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { forEachOf, type Sliced, sliced } from "../../core/slices.js";
import { countOf, quote } from "../../core/words.js";
import type { Command, Turn } from "../../engine/command.js";
import type { Engine } from "../../engine/engine.js";
import type { Body } from "../../engine/transact.js";
import type { Write } from "../../gen/caproute/v1/audit_pb.js";
import { agentService } from "../../scheduling/agents/service.js";
import { policyService } from "../../scheduling/policy/service.js";
import type { HistoryWriter } from "../../store/entities/history.js";
import type { RecordedChange } from "../../store/entities/record.js";
import type { Transaction, TransactionOptions } from "../../store/transaction.js";
import { catalogService } from "../catalog/service.js";
import { adminService } from "../fleet/service.js";
import { settingsOf } from "../fleet/settings.js";
import { wholeRevocation } from "../identity/revocation.js";
import { tokenService } from "../identity/service.js";
import { triggerService } from "../triggers/service.js";
import { appliedOf } from "./message.js";
import { recordedChange } from "./record.js";

const MOST_WRITES = 100;
const SERVICES = [adminService, agentService, policyService, catalogService, triggerService, tokenService];

type Asked = Exclude<Write["call"], { case: undefined }>;

/** A write that its handler has checked, and now waits to have committed. */
interface Trial {
  readonly name: Asked["case"];
  readonly body: Body<unknown>;
  readonly options?: TransactionOptions | undefined;
  /** Lets the handler go on as if it had been, and gives its reply. */
  reply(result: unknown): Promise<{ readonly warnings?: string[] }>;
}

interface Trials {
  /** Whether one of them would make the namespace. */
  readonly creates: boolean;
  stage(transaction: Transaction): Promise<(turn: Turn) => Sliced<Applied[]>>;
  /** Those of their replies, once they have run. */
  warnings(): Promise<string[]>;
}

export function checkNamespace(stated: string, field: string, { namespace, caller }: Call): void {
  if (stated !== "" && namespaceOf(stated, caller) !== namespace)
    throw invalid(field, `is ${quote(stated)}, but the request is for ${namespace}; make them agree`);
}

export function revocationDetails(leases: number): string[] {
  return leases === 0 ? [] : [`revokes ${countOf(leases, "live lease")}, which needs force`];
}

/** It can read, and has no other way to the real engine. */
function engineFor(real: Engine, transact: (body: Body<unknown>, options?: TransactionOptions) => Promise<unknown>) {
  return {
    read: real.read.bind(real),
    catchUp: real.catchUp.bind(real),
    inSlices: real.inSlices.bind(real),
    submit: (_namespace: string, command: Command<unknown>) => transact(async () => command),
    transact: (_namespace: string, body: Body<unknown>, options?: TransactionOptions) => transact(body, options),
  } as Engine;
}

function trialOf(context: Context, call: Call, { case: name, value }: Asked): Promise<Trial> | Trial {
  // A revocation takes several commits, and only admins may see tokens.
  if (name === "revokeToken") {
    if (call.caller.role !== "ADMIN")
      throw new Rejection("ROLE_NOT_ALLOWED", "only a token with the role ADMIN may preview the revocation of a token");
    return { name, body: wholeRevocation(value, call), reply: async () => ({}) };
  }
  return new Promise((resolve, reject) => {
    let commits = 0;
    const engine = engineFor(context.engine, async (body, options) => {
      if (++commits > 1) throw new Error(`${name} commits more than once, so it cannot be previewed`);
      return new Promise((settle) => {
        const reply = (result: unknown) => {
          settle(result);
          return replied;
        };
        resolve({ name, body, options, reply });
      });
    });
    const rpcs = SERVICES.flatMap((service) => service({ ...context, engine }));
    const { handler } = rpcs.find(({ method }) => method.localName === name) as Rpc;
    const replied = Promise.resolve().then(() => handler.handle(value, call) as Promise<object>);
    replied.then(() => reject(new Error(`${name} answered without a commit`)), reject);
  });
}

/** Runs a write's command, and gives the entries that the record would get for it. */
function* tried(turn: Turn, command: Command<unknown>): Sliced<{ result: unknown; applied: Applied[] }> {
  const { draft } = turn;
  const applied: Applied[] = [];
  const note = (change?: RecordedChange | null) =>
    change && change.action !== "UNCHANGED" && applied.push(appliedOf(change));
  const ignore = (): void => undefined;
  const history: HistoryWriter = {
    insert: (_table, row) => void ("change" in row && note(row.change as RecordedChange | null)),
    upsert: ignore,
    update: ignore,
    delete: ignore,
  };
  const mark = draft.mark();
  const result = yield* sliced(command.run({ ...turn, history }));
  yield* forEachOf(draft.changes(mark), (change) => note(recordedChange(change)));
  return { result, applied };
}

/** The record leaves out a namespace's settings, and the leases that go with an agent. */
function* appliedBy({ name }: Trial, command: Command<unknown>, turn: Turn, created: boolean) {
  const { fleet } = turn.draft;
  const before = created ? undefined : settingsOf(fleet);
  const { result, applied } = yield* tried(turn, command);
  if (name === "putNamespace") {
    const difference = differenceOf(before, settingsOf(fleet), ["allowAll", "defaultAgent", "ejection"]);
    return { result, applied: [{ kind: "namespace", name: turn.namespace, ...difference }, ...applied] };
  }
  if (name !== "deleteAgent") return { result, applied };
  const details = revocationDetails((result as { revokedLeaseCount: number }).revokedLeaseCount);
  return { result, applied: applied.map((entry) => (entry.kind === "agent" ? { ...entry, details } : entry)) };
}

export async function trialsOf(context: Context, call: Call, writes: readonly Write[]): Promise<Trials> {
  if (writes.length > MOST_WRITES)
    throw invalid("writes", `has ${writes.length} entries; give ${MOST_WRITES} at most, or a fleet`);
  const trials: Trial[] = [];
  for (const [at, write] of writes.entries()) {
    const asked = required(write.call.case && write.call, `writes[${at}].call`);
    checkNamespace(asked.value.namespace, `writes[${at}].namespace`, call);
    trials.push(await trialOf(context, call, asked));
  }
  const results = new Map<Trial, unknown>();
  return {
    creates: trials.some(({ options }) => options?.creates),
    async stage(transaction) {
      const commands = new Map<Trial, Command<unknown>>();
      for (const trial of trials) {
        await transaction.em.flush();
        const staged = await trial.body(transaction);
        commands.set(trial, "run" in staged ? staged : { run: () => staged.result });
      }
      return function* (turn) {
        let all: Applied[] = [];
        for (const [trial, command] of commands) {
          const { result, applied } = yield* appliedBy(trial, command, turn, transaction.created);
          results.set(trial, result);
          all = all.concat(applied);
        }
        return all;
      };
    },
    async warnings() {
      const replies = await Promise.all(trials.map((trial) => trial.reply(results.get(trial))));
      return replies.flatMap(({ warnings = [] }) => warnings);
    },
  };
}
