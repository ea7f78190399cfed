import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Role } from "../src/gen/caproute/v1/token_pb.js";
import { startChild } from "../test/support/child.js";
import type { Contestant, Defer, Measure } from "./contestant.js";
import { type Router, singleCalls, startRouter } from "./contestants.js";
import { tableOf, targetsOf, whole } from "./report.js";
import { race, speedsIn } from "./rounds.js";
import { sideLoad } from "./side-load.js";
import type { Order, Tally } from "./watch-load.js";
import { AGENT_COUNT, NAMESPACE } from "./workload.js";

const WATCHERS = 100;
const CONFIGURATION = ["agent", "state", "rule", "quota", "preference", "executor", "workload", "workflow", "schedule"];
const CHANGES_A_SECOND = 4;
/** How long after the last round the watchers may take to have seen everything. */
const CATCH_UP_MS = 5_000;

/** Returns what reads their tallies. The watcher of leases is the last. */
async function startWatchers({ server, clients }: Router, defer: Defer): Promise<() => Promise<Tally[]>> {
  const child = startChild(process.execPath, [fileURLToPath(new URL("watch-load.js", import.meta.url))]);
  defer(() => child.kill());
  const { token } = await clients.tokens.createToken({ role: Role.VIEWER });
  const watchers = [...Array.from({ length: WATCHERS }, () => CONFIGURATION), ["lease"]];
  const order: Order = { port: server.grpcPort, namespace: NAMESPACE, token, watchers };
  let lines = 0;
  async function tallies(): Promise<Tally[]> {
    child.process.stdin?.write(`${JSON.stringify(order)}\n`);
    const [, json = ""] = await child.waitFor(new RegExp(`^${++lines} (.+)\n`, "m"));
    return JSON.parse(json);
  }
  await tallies();
  return tallies;
}

/** Single calls beside changes of configuration, with a count of what a watcher of each should see. */
function loadOn(name: string, { server, clients, token }: Router, defer: Defer) {
  const made = { configuration: 0, leases: 0 };
  const calls = singleCalls(name, server.grpcPort, defer, { token });
  const changing = sideLoad(CHANGES_A_SECOND, async (n) => {
    if (n % 2 === 0) await clients.catalog.putWorkflow({ workflow: { name: `workflow-${n}` } });
    else await clients.agents.putAgent({ agent: { name: "changing", capabilities: ["job:none"], version: String(n) } });
    made.configuration++;
  });
  async function cycle(): Promise<number> {
    const completed = await calls.cycle();
    made.leases += 2 * completed;
    return completed;
  }
  const contestant: Contestant = { ...calls, cycle, beside: [changing] };
  return { contestant, made };
}

/** Two servers with the same fleet and load, of which one is watched. */
export const watch: Measure = async (settings, defer) => {
  const options = { auth: true, agents: Math.ceil(AGENT_COUNT * settings.scale) };
  const [alone, router] = [await startRouter(defer, options), await startRouter(defer, options)];
  const tallies = await startWatchers(router, defer);
  const quiet = loadOn("No watcher", alone, defer).contestant;
  const { contestant: watched, made } = loadOn(`${WATCHERS} watchers of configuration, 1 of leases`, router, defer);
  const results = await race([quiet, watched], settings);

  const isBehind = ({ changes }: Tally, at: number) => changes !== (at < WATCHERS ? made.configuration : made.leases);
  const deadline = performance.now() + CATCH_UP_MS;
  while ((await tallies()).some(isBehind) && performance.now() < deadline) await sleep(100);
  const seen = await tallies();
  const speedOf = speedsIn(results);
  return [
    `Leases while others watch, with ${CHANGES_A_SECOND} changes of configuration a second: ${whole(options.agents)} agents, token auth, ${router.database}`,
    "",
    ...tableOf(results),
    "",
    `Made ${whole(made.configuration)} changes of configuration and ${whole(made.leases)} of leases, of which the watcher saw ${whole(seen.at(-1)?.changes ?? 0)}`,
    "",
    ...targetsOf([
      { name: "Leases while watched", ratio: speedOf(watched) / speedOf(quiet), must: 0.8 },
      { name: "Watchers cut off", ratio: seen.filter(({ ended }) => ended).length, must: 0, atMost: true },
      { name: "Watchers that did not see every change", ratio: seen.filter(isBehind).length, must: 0, atMost: true },
    ]),
  ];
};
