import { freshNamespace } from "../test/support/clients.js";
import type { Contestant, Cycle, Defer, Measure } from "./contestant.js";
import { inRotation, singleCalls, startReplica, startRouter } from "./contestants.js";
import { tableOf, whole } from "./report.js";
import { race } from "./rounds.js";
import { AGENT_COUNT, CALLERS, NAMESPACE, patternsOf, SLOTS_PER_AGENT } from "./workload.js";

/** Divides evenly among one, two and three replicas. */
const NAMESPACES = 6;
const AGENTS_PER_NAMESPACE = 1_000;

interface Deployment {
  readonly shared: Contestant;
  readonly spread: Contestant;
  readonly database: string;
}

/** Each count has a database of its own, so that no idle replica follows the writes of another contestant. */
async function deploy(count: number, defer: Defer): Promise<Deployment> {
  const router = await startRouter(defer);
  const { server, database } = router;
  const servers = [server];
  while (servers.length < count) servers.push(await startReplica(router, defer));
  const name = count === 1 ? "1 replica" : `${count} replicas`;
  const agents = Array.from({ length: AGENTS_PER_NAMESPACE }, (_, n) => ({
    name: `agent-${n}`,
    capabilities: patternsOf(n),
    capacity: SLOTS_PER_AGENT,
  }));
  const spread: Cycle[] = [];
  for (let at = 0; at < NAMESPACES; at++) {
    const home = servers[at % count] ?? server;
    const { admin, namespace } = await freshNamespace(home, { namespace: `${NAMESPACE}-${at}` });
    await admin.applyFleet({ agents });
    spread.push(singleCalls(name, home.grpcPort, defer, { namespace }).cycle);
  }
  const shared = servers.map(({ grpcPort }) => singleCalls(name, grpcPort, defer).cycle);
  return { shared: inRotation(name, shared), spread: inRotation(name, spread), database };
}

export const replicas: Measure = async (settings, defer) => {
  const deployments = [await deploy(1, defer), await deploy(2, defer), await deploy(3, defer)];
  const table = async (part: "shared" | "spread"): Promise<string[]> => {
    const contestants = deployments.map((deployment) => deployment[part]);
    return tableOf(await race(contestants, settings));
  };
  return [
    `Single calls by number of replicas, all on the same cores: ${CALLERS} callers, ${deployments[0]?.database}`,
    "",
    `One namespace of ${whole(AGENT_COUNT)} agents, with calls sent to each replica in turn`,
    "",
    ...(await table("shared")),
    "",
    `${NAMESPACES} namespaces of ${whole(AGENTS_PER_NAMESPACE)} agents, each kept to one replica`,
    "",
    ...(await table("spread")),
  ];
};
