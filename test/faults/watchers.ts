import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { type Change, ChangeAction, createClient } from "../../src/sdk/client.js";
import { type Fleet, pagesOf } from "../support/fleet.js";
import { type Caller, insist } from "./caller.js";
import { putOnce } from "./callers.js";
import { PATIENCE_MS } from "./faults.js";
import type { Violation } from "./history.js";

const KINDS = ["agent", "rule", "lease"];
const SLOW_READ = { timeoutMs: 10_000 };

/** Each resource by its kind and name. */
type Copy = Map<string, object>;

/** An agent's count of leases is of the moment of reading, and no change tells of it. */
const settled = (resource: object): object => ({ ...resource, activeLeases: 0 });
const gistOf = ({ cursor, action, kind, name }: Change): string => `${cursor} ${ChangeAction[action]} ${kind} ${name}`;

async function list(caller: Caller): Promise<{ copy: Copy; cursor: string }> {
  const all = <Page extends { nextPageToken: string }>(read: (fleet: Fleet, page: object) => Promise<Page>) =>
    pagesOf((pageToken) => insist(caller, (fleet) => read(fleet, { pageToken, pageSize: 1_000 })));
  const agents = await all((fleet, page) => fleet.agents.listAgents(page, SLOW_READ));
  const rules = await all((fleet, page) => fleet.policy.listRules(page, SLOW_READ));
  const startTime = timestampFromMs(caller.history.start);
  const leases = await all((fleet, page) => fleet.routing.listLeases({ startTime, ...page }, SLOW_READ));
  const copy: Copy = new Map();
  for (const agent of agents.flatMap((page) => page.agents)) copy.set(`agent ${agent.name}`, settled(agent));
  for (const rule of rules.flatMap((page) => page.rules)) copy.set(`rule ${rule.name}`, settled(rule));
  for (const lease of leases.flatMap((page) => page.leases)) copy.set(`lease ${lease.leaseId}`, settled(lease));
  return { copy, cursor: agents[0]?.cursor ?? "" };
}

/** Follows with the SDK, beginning on the replica at `first`. */
function follow({ replicas }: Caller, first: number, start: { copy: Copy; cursor: string }) {
  const url = replicas.map((_, at) => `http://127.0.0.1:${replicas[(first + at) % replicas.length]?.port}`);
  const client = createClient({ url, timeoutMs: 2_000 });
  const watcher = { copy: new Map(start.copy), told: [] as string[], error: undefined as unknown, close: client.close };
  (async () => {
    for await (const change of client.watch({ after: start.cursor, kinds: KINDS })) {
      const { kind, name, resource } = change;
      watcher.told.push(gistOf(change));
      if (resource.value) watcher.copy.set(`${kind} ${name}`, settled(resource.value));
      else watcher.copy.delete(`${kind} ${name}`);
    }
  })().catch((error: unknown) => {
    watcher.error = error;
  });
  return watcher;
}

/** Waits until the watcher knows of `key`, for as long as it is being told of anything. */
async function untilTold(watcher: ReturnType<typeof follow>, key: string): Promise<void> {
  let [told, since] = [watcher.told.length, Date.now()];
  while (!watcher.error && !watcher.copy.has(key) && Date.now() < since + PATIENCE_MS) {
    await sleep(50);
    if (watcher.told.length > told) [told, since] = [watcher.told.length, Date.now()];
  }
}

function differences(copy: Copy, truth: Copy): string[] {
  const keys = new Set([...copy.keys(), ...truth.keys()]);
  return [...keys].filter((key) => !isDeepStrictEqual(copy.get(key), truth.get(key)));
}

export interface Watchers {
  /** Once the callers have stopped, holds each copy to the server's lists, and what each was told to a calm replay. */
  check(): Promise<Violation[]>;
  close(): void;
}

/** Lists the fleet under load, and starts a watcher on each replica, so that every fault meets one. */
export async function startWatchers(base: Caller): Promise<Watchers> {
  const patient = (): Caller => ({ ...base, signal: AbortSignal.timeout(PATIENCE_MS) });
  const start = await list(patient());
  const listedAt = Date.now();
  const watchers = base.replicas.map((_, at) => follow(base, at, start));

  function* problems(truth: Copy, replayed: readonly string[]): Generator<string> {
    for (const [at, { copy, told, error }] of watchers.entries()) {
      if (error) yield `watcher ${at} ended: ${error}`;
      for (const key of differences(copy, truth).slice(0, 5)) yield `watcher ${at} differs from the server in ${key}`;
      const place = (told.length > replayed.length ? told : replayed).findIndex((_, n) => told[n] !== replayed[n]);
      if (place >= 0) yield `watcher ${at} was told "${told[place]}" where a replay has "${replayed[place]}"`;
    }
    // The replay is the server's own word, so it is held to what the callers were told.
    const grants = replayed.flatMap((gist) => / CREATED lease (.*)/.exec(gist)?.[1] ?? []);
    const granted = new Set(grants);
    if (granted.size < grants.length) yield "a grant was told twice";
    for (const { grant, asked } of base.history.holdings)
      if (asked > listedAt && !granted.has(grant.leaseId)) yield `the grant of ${grant.leaseId} was never told`;
  }

  async function check(): Promise<Violation[]> {
    const replay = follow(base, 0, start);
    watchers.push(replay);
    // So that the copies are compared with a lease live.
    const request = { requiredCapabilities: ["job:no"], requestId: `watched-${listedAt}`, ttl: { seconds: 600n } };
    await putOnce(patient(), "watched");
    const { leaseId } = await insist(patient(), ({ routing }, options) => routing.lease(request, options));
    for (const watcher of watchers) await untilTold(watcher, `lease ${leaseId}`);
    const deadline = Date.now() + PATIENCE_MS;
    let found: string[];
    do {
      await sleep(200);
      found = [...problems((await list(patient())).copy, replay.told)];
    } while (found.length > 0 && Date.now() < deadline);
    await insist(patient(), ({ routing }, options) => routing.release({ leaseId }, options));
    return found.map((detail) => ({ kind: "false copy", detail }));
  }

  return {
    check,
    close() {
      for (const watcher of watchers) watcher.close();
    },
  };
}
