import { setTimeout as sleep } from "node:timers/promises";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { JWT_PREFIX } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import { checkExpected } from "../../api/resource/etag.js";
import { recordChange } from "../../api/resource/record.js";
import { type Finish, save } from "../../api/resource/write.js";
import type { Call } from "../../api/service.js";
import { traceFields } from "../../api/trace-fields.js";
import { transactAs } from "../../api/transact-as.js";
import { endWork, type TokenWork, workOf } from "../../core/commands/token-work.js";
import { invalid, Rejection } from "../../core/rejection.js";
import type { Turn } from "../../engine/command.js";
import type { Body } from "../../engine/transact.js";
import type { RevokeTokenRequest, RevokeTokenResponseSchema } from "../../gen/caproute/v1/token_pb.js";
import { TokenEntity, type TokenRow } from "../../store/entities/tokens.js";
import { ScheduleEntity, SubscriptionEntity } from "../../store/entities/triggers.js";
import type { Transaction } from "../../store/transaction.js";
import { schedules } from "../triggers/schedules/resource.js";
import { readCreators } from "../triggers/shared/creator.js";
import { subscriptions } from "../triggers/subscriptions/resource.js";
import { TRUST_MS } from "./callers.js";
import { etagOf, existingToken, tokenIdOf, tokenNotice } from "./token.js";

const MOST_NAMED = 1_000;

type Holder = Pick<TokenRow, "id" | "principal"> & Partial<TokenRow>;

/** A JWT is not stored, so there is nothing to revoke but what it made. */
function jwtHolder({ tokenId: id, endWork }: RevokeTokenRequest): Holder {
  if (!endWork)
    throw invalid(
      "token_id",
      "stands for JWTs, which cannot be revoked; change their binding, and give end_work to end what they made",
    );
  return { id, principal: id.slice(JWT_PREFIX.length) };
}

/** Gives the token as it was before, and what makes the record's entry unless it was revoked already. */
async function revoke(
  { em, namespace, now, notify }: Transaction,
  request: RevokeTokenRequest,
  actor: string,
): Promise<{ token: Holder; record?: (turn: Turn) => unknown }> {
  const { tokenId, etag } = request;
  if (tokenId.startsWith(JWT_PREFIX)) return { token: jwtHolder(request) };
  const id = tokenIdOf(tokenId);
  const token = existingToken(await em.findOne(TokenEntity, { namespace, id }, { disableIdentityMap: true }));
  checkExpected("token", id, etagOf(token), { etag, etagField: "etag" });
  if (token.revokeTime !== null) return { token };
  await em.nativeUpdate(TokenEntity, { namespace, id }, { revokeTime: now });
  notify(tokenNotice("~", { ...token, revokeTime: now }, actor));
  const details = ["revoked: false -> true", `principal: ${JSON.stringify(token.principal)}`];
  const change = { table: "token", name: id, before: null, action: "UPDATED", details } as const;
  return { token, record: (turn: Turn) => recordChange(turn, change, actor) };
}

async function pauseTriggers(transaction: Transaction, token: Holder, actor: string): Promise<Finish[]> {
  const { em, namespace } = transaction;
  const its = { namespace, tokenId: token.id, paused: false };
  const by = { principal: actor };
  return [
    ...(await em.find(ScheduleEntity, its)).map((row) =>
      save(schedules, transaction, by, row, { ...row, paused: true, nextTime: null }),
    ),
    ...(await em.find(SubscriptionEntity, its)).map((row) =>
      save(subscriptions, transaction, by, row, { ...row, paused: true }),
    ),
  ];
}

/** Pauses the token's triggers and ends its leases and tasks, in one commit unless they are many. Answers with what it had. */
async function endWorkOf({ engine }: Context, namespace: string, token: Holder, actor: string): Promise<TokenWork> {
  const { work, ended } = await engine.transact(namespace, async (transaction) => {
    const records = await pauseTriggers(transaction, token, actor);
    return {
      *run(turn: Turn) {
        const { draft } = turn;
        for (const record of records) record(turn);
        const work = workOf(draft.fleet, token);
        return { work, ended: yield* endWork(draft, work, actor) };
      },
    };
  });
  const rest = { actor, run: ({ draft }: Turn) => endWork(draft, work, actor) };
  for (let done = ended; !done; ) done = await engine.submit(namespace, rest);
  return work;
}

/** All the commits of a revocation as one, for a preview. */
export function wholeRevocation(request: RevokeTokenRequest, { caller: { principal: actor } }: Call): Body<void> {
  return async (transaction) => {
    const { token, record } = await revoke(transaction, request, actor);
    const records = request.endWork ? await pauseTriggers(transaction, token, actor) : [];
    return {
      *run(turn: Turn) {
        for (const each of [record, ...records]) each?.(turn);
        const work = request.endWork && workOf(turn.draft.fleet, token);
        while (work && !(yield* endWork(turn.draft, work, actor))) yield;
      },
    };
  };
}

/** The triggers that the token made, and those that it may have stood in for since their own token ended. */
async function triggersOf(context: Context, asker: Asker, token: Holder) {
  const { namespace } = asker;
  const em = context.database.for(asker).em();
  const where = { namespace, creator: token.principal, namespaceOwned: false };
  const rows = [...(await em.find(ScheduleEntity, where)), ...(await em.find(SubscriptionEntity, where))];
  const creatorOf = await readCreators(context, em, namespace, rows);
  const [continuingTriggerIds, stoppedTriggerIds]: [string[], string[]] = [[], []];
  for (const row of rows) {
    const creator = creatorOf(row);
    const runsOnItsOwn = !(creator instanceof Rejection) && creator.tokenId === row.tokenId;
    const stoodIn = (token.role === "ADMIN" || token.builder) && !runsOnItsOwn && !row.paused;
    if (row.tokenId !== token.id && !stoodIn) continue;
    (row.paused || creator instanceof Rejection ? stoppedTriggerIds : continuingTriggerIds).push(row.id);
  }
  return { continuingTriggerIds: continuingTriggerIds.sort(), stoppedTriggerIds: stoppedTriggerIds.sort() };
}

export async function revokeToken(
  context: Context,
  request: RevokeTokenRequest,
  call: Call,
): Promise<MessageInitShape<typeof RevokeTokenResponseSchema>> {
  const { engine, callers, log } = context;
  const {
    namespace,
    caller: { principal: actor },
  } = call;
  const token = await transactAs<Holder>(context, call, async (transaction) => {
    const { token, record } = await revoke(transaction, request, actor);
    if (!record) return { result: token };
    return {
      run(turn) {
        record(turn);
        return token;
      },
    };
  });
  if (token.revokeTime === null)
    log.info({ namespace, tokenId: token.id, actor, ...traceFields(call.exchange) }, "a token was revoked");
  if (token.hash) await callers.recheck(token.hash);
  // Until then another replica may still let the token make more.
  if (request.endWork) await sleep(TRUST_MS);
  const { leases, tasks } = request.endWork
    ? await endWorkOf(context, namespace, token, actor)
    : await engine.read(namespace, (fleet) => workOf(fleet, token));
  const idsOf = (rows: readonly { id: string }[]): string[] =>
    rows
      .map((row) => row.id)
      .sort()
      .slice(0, MOST_NAMED);
  return {
    ...(await triggersOf(context, call, token)),
    ...{ leaseIds: idsOf(leases), leaseCount: leases.length, taskIds: idsOf(tasks), taskCount: tasks.length },
  };
}
