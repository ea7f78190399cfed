import { type Build, forEachBuild } from "./builds.js";
import type { Contestant, Cycle, Defer, Measure } from "./contestant.js";
import { channelTo, inRotation, startRouter } from "./contestants.js";
import { settle } from "./history.js";
import { leaseCycle } from "./lease-cycle.js";
import { tableOf, targetsOf, whole } from "./report.js";
import { race, speedsIn } from "./rounds.js";
import { addPart } from "./split-fleet.js";
import { AGENT_COUNT, CALLERS } from "./workload.js";

interface Layouts {
  readonly one: Contestant;
  readonly six: Contestant;
  readonly sixty: Contestant;
  readonly database: string;
}

async function layOut({ name, cli }: Build, defer: Defer): Promise<Layouts> {
  const { server, database, databaseUrl } = await startRouter(defer, { agents: 0, server: { cli } });
  async function over(count: number): Promise<Contestant> {
    const channel = channelTo(server.grpcPort, defer);
    const cycles: Cycle[] = [];
    for (let part = 0; part < count; part++) {
      const { works, namespace } = await addPart(server, part, count);
      cycles.push(leaseCycle(channel, works, namespace));
    }
    return inRotation(`${name}, ${count === 1 ? "one namespace" : `${count} namespaces`}`, cycles);
  }
  const layouts = { one: await over(1), six: await over(6), sixty: await over(60), database };
  await settle(databaseUrl);
  return layouts;
}

/** What it costs one server that the same fleet and callers are divided among namespaces. */
export const namespaces: Measure = async (settings, defer) => {
  const builds = await forEachBuild(settings, (build) => layOut(build, defer));
  const contestants = builds.flatMap(({ one, six, sixty }) => [one, six, sixty]);
  const results = await race(contestants, settings);
  const speedOf = speedsIn(results);
  const targets = builds.flatMap(({ one, six, sixty }) => [
    { name: `${six.name}, to one`, ratio: speedOf(six) / speedOf(one), must: 0.85, aim: 1 },
    { name: `${sixty.name}, to one`, ratio: speedOf(sixty) / speedOf(one), must: 0.7, aim: 0.9 },
  ]);
  return [
    `Single calls by number of namespaces: ${CALLERS} callers, ${whole(AGENT_COUNT)} agents in all, ${builds[0].database}`,
    "",
    ...tableOf(results),
    "",
    ...targetsOf(targets),
  ];
};
