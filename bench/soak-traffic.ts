import { randomUUID } from "node:crypto";
import { Outcome } from "../src/gen/caproute/v1/routing_pb.js";
import type { Clients } from "../test/support/clients.js";
import type { Cycle } from "./contestant.js";
import { requirementSets } from "./workload.js";

const BATCH = 32;
export const SCARCE = "job:soak-scarce";
export const WORKED = "job:soak-task";

/** Each kind of call that leaves something in memory for a while. A cycle answers with the leases that it was granted. */
export function mixedCycle({ routing, tasks }: Clients): Cycle {
  const sets = requirementSets();
  let [sent, cycles] = [0, 0];
  // Principals never repeat, so that anything kept for each of them shows as growth.
  const next = (): { requiredCapabilities?: string[]; requestId: string; principal: string } => ({
    requiredCapabilities: sets[sent++ % sets.length],
    requestId: randomUUID(),
    principal: `user:soak-${sent}`,
  });

  async function single(more: Parameters<typeof routing.lease>[0] = {}): Promise<number> {
    const { outcome, leaseId } = await routing.lease({ ...next(), ...more, $typeName: undefined });
    if (outcome !== Outcome.GRANTED) return 0;
    await routing.renew({ leaseId });
    await routing.release({ leaseId });
    return 1;
  }
  async function batch(): Promise<number> {
    const { results } = await routing.batchLease({ requests: Array.from({ length: BATCH }, next) });
    const requests = results.flatMap(({ result }) =>
      result.case === "response" && result.value.leaseId ? [{ leaseId: result.value.leaseId }] : [],
    );
    if (requests.length > 0) await routing.batchRelease({ requests });
    return requests.length;
  }
  async function expiry(): Promise<number> {
    const { outcome } = await routing.lease({ ...next(), ttl: { seconds: 1n } });
    return outcome === Outcome.GRANTED ? 1 : 0;
  }
  async function waits(): Promise<number> {
    const rival = (): Promise<number> => single({ requiredCapabilities: [SCARCE], maxWait: { seconds: 10n } });
    const [first, second] = await Promise.all([rival(), rival()]);
    return first + second;
  }
  function fruitlessWait(): Promise<number> {
    return single({ requiredCapabilities: [`job:absent-${sent}`], waitForAgent: true, maxWait: { nanos: 20e6 } });
  }
  async function task(): Promise<number> {
    const dispatched = await tasks.dispatch({ ...next(), requiredCapabilities: [WORKED], input: { sent } });
    const ended = await tasks.getTask({ taskId: dispatched.task?.taskId, maxWait: { seconds: 10n } });
    if (!ended.task?.endTime) throw new Error(`a task did not end: ${ended.task?.routingReason}`);
    return 1;
  }

  const kinds: Cycle[] = [single, batch, single, expiry, single, waits, single, fruitlessWait, single, task];
  return () => (kinds[cycles++ % kinds.length] as Cycle)();
}
