import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Fleet } from "../../core/fleet/fleet.js";
import { type GetDriftRequest, type GetDriftResponseSchema, Routability } from "../../gen/caproute/v1/audit_pb.js";
import type { Context } from "../context.js";
import { timestampOf } from "../fields.js";
import { type Range, rangeOf } from "../paging.js";
import { DownCapabilities } from "./down.js";
import { DecisionEntity } from "./entities.js";
import { decisionMessage } from "./message.js";
import { Rewind } from "./rewind.js";
import { Effort, reasonFor, routabilityOf } from "./routability.js";
import { thinWorkloads } from "./thin.js";
import { servedRequirements, unusedPatterns } from "./unused.js";
import { type Work, workMessage, workToCheck } from "./work.js";

const CHANGES_AT_ONCE = 500;
const MOST_CHANGES = 20_000;

interface Broken {
  readonly work: Work;
  readonly routability: Routability;
  readonly routingReason: string;
}

/** Up to the first after the range. Only those within it are given a reason, which is costly. */
function brokenRoutes(fleet: Fleet, list: readonly Work[], { start, end }: Range): { broken: Broken[]; cut: boolean } {
  const effort = new Effort();
  const broken: Broken[] = [];
  for (const work of list) {
    if (!work.wasRoutable) continue;
    if (effort.spent) return { broken, cut: true };
    const routability = routabilityOf(fleet, work.route, effort);
    if (routability === Routability.ROUTABLE) continue;
    const routingReason = broken.length < start ? "" : reasonFor(fleet, work.route, effort);
    if (broken.push({ work, routability, routingReason }) > end) break;
  }
  return { broken, cut: false };
}

/** Goes back through the changes until each question is answered or the record ends. False if it gave up before. */
async function goBack(
  { database }: Context,
  namespace: string,
  rewind: Rewind,
  down: DownCapabilities,
): Promise<boolean> {
  let older = {};
  for (let read = 0; !down.done || !(rewind.done || rewind.effort.spent); read += CHANGES_AT_ONCE) {
    if (read >= MOST_CHANGES) return false;
    const rows = await database.orm.em
      .fork()
      .find(
        DecisionEntity,
        { namespace, kind: "CHANGE", ...older },
        { orderBy: { id: "desc" }, limit: CHANGES_AT_ONCE },
      );
    for (const row of rows) if (row.change) for (const question of [rewind, down]) question.undo(row, row.change);
    if (rows.length < CHANGES_AT_ONCE) break;
    older = { id: { $lt: rows.at(-1)?.id } };
  }
  return rewind.done || !rewind.effort.spent;
}

export async function getDrift(
  context: Context,
  namespace: string,
  request: GetDriftRequest,
): Promise<MessageInitShape<typeof GetDriftResponseSchema>> {
  const range = rangeOf(request, "drift");
  const { start, end } = range;
  const { work, truncated } = await workToCheck(context, namespace);
  const served = await servedRequirements(context, namespace);
  const catalog = work.flatMap(({ workload }) => workload?.requirement ?? []);
  const { broken, cut, thin, rewind, down, unused } = await context.turns.read(namespace, (fleet) => {
    const found = brokenRoutes(fleet, work, range);
    const routes = found.broken.slice(start, end).map((entry) => entry.work.route);
    return {
      ...found,
      thin: thinWorkloads(fleet, work),
      rewind: new Rewind(fleet, routes),
      down: new DownCapabilities(fleet),
      // Without all of the work, no pattern can be called unused.
      unused: served ? unusedPatterns(fleet, [...served, ...catalog], end + 1) : [],
    };
  });
  const searched = await goBack(context, namespace, rewind, down);
  const longest = down.longestFirst();
  return {
    brokenRoutes: broken.slice(start, end).map((entry) => {
      const cause = rewind.causes.get(entry.work.route);
      return { ...entry, work: workMessage(entry.work), cause: cause && decisionMessage(cause) };
    }),
    thinWorkloads: thin.entries.slice(start, end).map(({ work, group }) => ({ work: workMessage(work), group })),
    unusedPatterns: unused.slice(start, end),
    downCapabilities: longest
      .slice(start, end)
      .map(({ since, ...entry }) => ({ ...entry, startTime: timestampOf(since) })),
    truncated: truncated || cut || thin.cut || !searched || !served,
    nextPageToken: range.nextPageToken(broken, thin.entries, unused, longest),
  };
}
