import { Role } from "../src/gen/caproute/v1/token_pb.js";
import type { Contestant, Measure } from "./contestant.js";
import { BATCH_CALLERS, BATCH_SIZE, batchCalls, singleCalls, startRouter } from "./contestants.js";
import { KEYS, keyedWorks, putPolicies, TENANTS } from "./flow-workload.js";
import { inParallel } from "./in-parallel.js";
import { tableOf, targetsOf, whole } from "./report.js";
import { race, speedsIn } from "./rounds.js";
import { AGENT_COUNT, HISTORY_ROWS } from "./workload.js";

/** Two servers with the same fleet and requests: one with quotas and preferences, and one with none. */
export const flow: Measure = async (settings, defer) => {
  const works = keyedWorks(Math.ceil(KEYS * settings.scale));
  async function start(name: string, prepare?: typeof putPolicies): Promise<Record<"single" | "batch", Contestant>> {
    const { server, clients } = await startRouter(defer, { auth: true, history: HISTORY_ROWS });
    await prepare?.(clients);
    const { token } = await clients.tokens.createToken({
      role: Role.CALLER,
      principal: "service:a",
      actAs: ["user:*"],
    });
    const batch = batchCalls(`${name}, batch RPCs`, server.grpcPort, defer, { token, works });
    // So every key is in use before the first round.
    await inParallel(Math.ceil(works.length / BATCH_SIZE), BATCH_CALLERS, async () => {
      if ((await batch.cycle()) !== BATCH_SIZE) throw new Error(`${name}: a lease was refused`);
    });
    return { single: singleCalls(`${name}, single calls`, server.grpcPort, defer, { token, works }), batch };
  }
  const [none, ruled] = [await start("none"), await start("quotas and preferences", putPolicies)];
  const results = await race([none.single, ruled.single, none.batch, ruled.batch], settings);
  const speedOf = speedsIn(results);
  return [
    `Lease-and-release cycles with ${TENANTS} quotas over ${whole(works.length)} keys and ${TENANTS} preferences: ` +
      `${whole(AGENT_COUNT)} agents, token auth. Each request is under two quotas, one with a window, and one preference`,
    "",
    ...tableOf(results),
    "",
    ...targetsOf([
      { name: "Single calls, to none", ratio: speedOf(ruled.single) / speedOf(none.single), must: 0.75, aim: 0.9 },
      { name: "Batch RPCs, to none", ratio: speedOf(ruled.batch) / speedOf(none.batch), must: 0.75, aim: 0.9 },
    ]),
  ];
};
