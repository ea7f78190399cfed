import type { Measure } from "./contestant.js";
import { constantAnswers, singleCalls, startRouter } from "./contestants.js";
import { tableOf, whole } from "./report.js";
import { race } from "./rounds.js";
import { AGENT_COUNT, CALLERS, PATTERNS_PER_AGENT } from "./workload.js";

export const throughput: Measure = async (schedule, defer) => {
  const router = await startRouter(defer);
  const contestants = [await constantAnswers(router, defer), singleCalls("caproute", router.server.grpcPort, defer)];
  const results = await race(contestants, schedule);
  const held = (await router.clients.admin.getNamespace({})).namespace?.activeLeases;
  if (held !== 0) throw new Error(`${held} leases are still held, so the cycles were not all whole`);
  return [
    `Lease-and-release cycles over gRPC: ${whole(AGENT_COUNT)} agents of ${PATTERNS_PER_AGENT} patterns, ` +
      `${CALLERS} callers, ${router.database}`,
    "",
    ...tableOf(results),
  ];
};
