import { freshNamespace } from "../test/support/clients.js";
import type { ServerProcess } from "../test/support/process.js";
import { addAgents } from "./contestants.js";
import { standardWorks, type Work } from "./lease-cycle.js";
import { AGENT_COUNT, NAMESPACE, TEAMS } from "./workload.js";

/** A namespace with some of the teams, and the requests that are meant for them. */
export interface Part {
  readonly namespace: string;
  readonly works: Work[];
}

/** Creates one of the `count` namespaces that together hold the standard fleet. */
export async function addPart(server: ServerProcess, part: number, count: number): Promise<Part> {
  const clients = await freshNamespace(server, { namespace: `${NAMESPACE}-${part + 1}-of-${count}` });
  const isOurs = (team: number): boolean => team % count === part;
  const agents = [...Array(AGENT_COUNT).keys()].filter((agent) => isOurs(agent % TEAMS));
  await addAgents(clients, agents);
  const works = standardWorks().filter((_, at, all) => isOurs(Math.floor((at * TEAMS) / all.length)));
  return { namespace: clients.namespace, works };
}
