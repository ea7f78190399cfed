import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { timestampOf } from "../../api/fields.js";
import { rangeOf } from "../../api/paging.js";
import { readInParts } from "../../api/read-in-parts.js";
import type { Asker } from "../../api/resource/declaration.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { oldestFirst } from "../../core/fleet/scorecards.js";
import { decide } from "../../core/routing/decide.js";
import { inquire } from "../../core/routing/inquiry.js";
import { firstOf } from "../../core/shortlist.js";
import type { Sliced } from "../../core/slices.js";
import { type GetDriftRequest, type GetDriftResponseSchema, Routability } from "../../gen/caproute/v1/audit_pb.js";
import { ejectionMessage } from "../../scheduling/agents/message.js";
import { DecisionEntity, type DecisionRow } from "../../store/entities/record.js";
import { type Scanned, scanRows } from "../../store/scan.js";
import { configuredWork } from "../impact/configured.js";
import { Effort, routabilityOf } from "../impact/routability.js";
import { firstOfItsKind, recentRequests, type Work, workMessage } from "../impact/work.js";
import { troubledSchedules } from "../triggers/schedules/trouble.js";
import { DownCapabilities } from "./down.js";
import { flawedInFleet, flawedInTables } from "./flawed.js";
import { changesOf } from "./listing.js";
import { decisionMessage } from "./message.js";
import { Rewind } from "./rewind.js";
import { thinWorkloads } from "./thin.js";
import { unmatchedIn } from "./unmatched.js";
import { servedRequirements, unusedPatterns } from "./unused.js";

const CHANGES_AT_ONCE = 500;
const MOST_CHANGES = 20_000;

interface Stranded {
  readonly work: Work;
  readonly routability: Routability;
  readonly routingReason: string;
}

/** The work that has no route now. A reason looks at the same agents again, so the effort bounds that too. */
function* stranded(
  fleet: Fleet,
  list: readonly Work[],
  most = Infinity,
): Sliced<{ entries: Stranded[]; cut: boolean }> {
  const effort = new Effort();
  const entries: Stranded[] = [];
  const isFirst = firstOfItsKind();
  for (const work of list) {
    if (entries.length >= most) break;
    if (effort.spent) return { entries, cut: true };
    const routability = yield* routabilityOf(fleet, work.route, effort);
    if (routability === Routability.ROUTABLE || !isFirst(work)) continue;
    const { reason } = yield* fleet.agents.partitions.patiently(() => decide(inquire(fleet, work.route)));
    entries.push({ work, routability, routingReason: reason });
  }
  return { entries, cut: false };
}

function rewindOf(fleet: Fleet, entries: readonly Stranded[]): Sliced<Rewind> {
  const list = entries.map(({ work }) => work);
  return Rewind.of(fleet, list);
}

function* undoAll(rows: readonly DecisionRow[], rewinds: readonly Rewind[], down: DownCapabilities): Sliced<void> {
  for (const row of rows) {
    if (!row.change) continue;
    for (const rewind of rewinds) yield* rewind.undo(row, row.change);
    down.undo(row, row.change);
    yield;
  }
}

/** Goes back through the changes until each question is answered or the record ends. False if it gave up before. */
async function goBack(
  { database, engine }: Context,
  asker: Asker,
  rewinds: readonly Rewind[],
  down: DownCapabilities,
): Promise<boolean> {
  const { namespace } = asker;
  const sources = [{ entity: DecisionEntity, run: changesOf(namespace) }];
  const scan = { namespace, sources, order: "desc", most: CHANGES_AT_ONCE } as const;
  let below: string | undefined;
  for (let read = 0; ![...rewinds, down].every(({ done }) => done); read += CHANGES_AT_ONCE) {
    if (read >= MOST_CHANGES) return false;
    const { rows, reached }: Scanned<DecisionRow> = await scanRows(database.for(asker), { ...scan, below });
    await engine.inSlices(undoAll(rows, rewinds, down));
    if (reached === undefined) break;
    below = reached;
  }
  return true;
}

export async function getDrift(
  context: Context,
  asker: Asker,
  request: GetDriftRequest,
): Promise<MessageInitShape<typeof GetDriftResponseSchema>> {
  const range = rangeOf(request, "drift");
  const { start, end } = range;
  const lane = context.database.for(asker);
  const recent = await recentRequests(lane, asker.namespace);
  const configured = await configuredWork(context, lane.em(), asker.namespace);
  const [work, truncated] = [[...configured.work, ...recent.work], configured.truncated || recent.truncated];
  const served = await servedRequirements(context, asker);
  const troubled = await troubledSchedules(context, asker, end + 1);
  const flawedElsewhere = await flawedInTables(context, asker, work);
  const seen = work.filter(({ wasRoutable }) => wasRoutable);
  const stored = work.filter(({ sinceId }) => sinceId !== undefined);
  const wanted = stored.flatMap(({ route }) => route.requirements);
  const { requests, candidates, rewinds, thin, down, unused, ejections, flawed, unmatched } = await readInParts(
    context,
    asker,
    function* (fleet) {
      const requests = yield* stranded(fleet, seen, end + 1);
      // Only a cause shows that a workload or a trigger ever had a route. So all are rewound, apart from the page's
      // requests, and every page finds the same ones.
      const candidates = yield* stranded(fleet, requests.entries.length > end ? [] : stored);
      return {
        requests,
        candidates,
        rewinds: [
          yield* rewindOf(fleet, requests.entries.slice(start, end)),
          yield* rewindOf(fleet, candidates.entries),
        ],
        thin: yield* thinWorkloads(fleet, work),
        down: yield* DownCapabilities.of(fleet, end + 1),
        flawed: [...(yield* flawedInFleet(fleet)), ...flawedElsewhere],
        unmatched: yield* unmatchedIn(fleet, end + 1),
        ejections: yield* firstOf(fleet.scorecards.ejections.values(), end + 1, oldestFirst, (row) => row),
        // Without all of the work, no pattern can be called unused.
        unused: served ? yield* unusedPatterns(fleet, [...served, ...wanted], end + 1) : [],
      };
    },
  );
  const searched = await goBack(context, asker, rewinds, down);
  for (const rewind of rewinds) await context.engine.inSlices(rewind.settle());
  const causes = new Map(rewinds.flatMap((rewind) => [...rewind.causes]));
  const broken = [...requests.entries, ...candidates.entries.filter((entry) => causes.has(entry.work))];
  const cut = requests.cut || candidates.cut || rewinds.some(({ gaveUp }) => gaveUp);
  const longest = await context.engine.inSlices(down.longest());
  return {
    brokenRoutes: broken.slice(start, end).map((entry) => {
      const cause = causes.get(entry.work);
      return { ...entry, work: workMessage(entry.work), cause: cause && decisionMessage(cause) };
    }),
    thinWorkloads: thin.entries.slice(start, end).map(({ work, group }) => ({ work: workMessage(work), group })),
    unusedPatterns: unused.slice(start, end),
    downCapabilities: longest
      .slice(start, end)
      .map(({ since, ...entry }) => ({ ...entry, startTime: timestampOf(since) })),
    ejections: ejections.slice(start, end).map(ejectionMessage),
    troubledSchedules: troubled.slice(start, end),
    flawedTexts: flawed.slice(start, end),
    unmatchedTargets: unmatched.entries.slice(start, end),
    truncated: truncated || cut || thin.cut || unmatched.cut || !searched || !served,
    nextPageToken: range.nextPageToken(
      broken,
      thin.entries,
      unused,
      longest,
      ejections,
      troubled,
      flawed,
      unmatched.entries,
    ),
  };
}
