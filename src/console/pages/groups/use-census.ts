import type { Agent, Ejection } from "../../../gen/caproute/v1/agent_pb.js";
import type { Api } from "../../data/api.js";
import { useSession } from "../../data/session.js";
import { type Read, useAnswer } from "../../data/use-read.js";

const FIRST_COUNTED = 200;
const LARGEST_PAGE = 1_000;
const MOST_PAGES = 100;

export interface Tally {
  instances: number;
  /** Online, and neither disabled nor draining. */
  inService: number;
  /** Of those in service. */
  slots: number;
  leases: number;
  ejected: number;
}

export interface Census {
  /** Exact. All else covers only the `counted` instances, the first by name. */
  readonly size: number;
  readonly description: string;
  readonly counted: Tally;
  readonly versions: readonly (readonly [version: string, tally: Tally])[];
  readonly ejections: readonly Ejection[];
}

const newTally = (): Tally => ({ instances: 0, inService: 0, slots: 0, leases: 0, ejected: 0 });

function add(tally: Tally, { online, disabled, draining, capacity = 1, activeLeases, ejections }: Agent): void {
  tally.instances++;
  tally.leases += activeLeases;
  if (ejections.length > 0) tally.ejected++;
  if (!online || disabled || draining) return;
  tally.inService++;
  tally.slots += capacity;
}

async function count(api: Api, group: string, isWhole: boolean, call: { signal: AbortSignal }): Promise<Census> {
  const counted = newTally();
  const versions = new Map<string, Tally>();
  const ejections: Ejection[] = [];
  const [pageSize, mostPages] = isWhole ? [LARGEST_PAGE, MOST_PAGES] : [FIRST_COUNTED, 1];
  let [size, description, pageToken] = [0, "", ""];
  for (let pages = 0; pages === 0 || (pageToken && pages < mostPages); pages++) {
    const page = await api.agents.listAgents({ group, pageSize, pageToken }, call);
    for (const agent of page.agents) {
      const tally = versions.get(agent.version) ?? newTally();
      versions.set(agent.version, tally);
      add(tally, agent);
      add(counted, agent);
      ejections.push(...agent.ejections);
      description ||= agent.description;
    }
    pageToken = page.nextPageToken;
    size = pageToken ? page.totalSize : counted.instances;
  }
  const commonestFirst = [...versions].sort(([, a], [, b]) => b.instances - a.instances);
  return { size, description, counted, versions: commonestFirst, ejections };
}

/** Adds up a group's first instances, or all of them. That is dear, so it follows a timer and not every change. */
export function useCensus(group: string, isWhole: boolean): Read<Census> {
  const { api, namespace } = useSession();
  const method = isWhole ? "GroupCensus" : "ListAgents";
  return useAnswer([namespace, [method], { census: group }], (call) => count(api, group, isWhole, call));
}
