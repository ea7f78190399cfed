import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { CatalogService, CreateWorkloadRequestSchema, Flow } from "../src/gen/caproute/v1/catalog_pb.js";
import { Provider } from "../src/gen/caproute/v1/trigger_pb.js";
import { githubHeaders, OPENED, SECRET } from "../test/support/webhooks.js";
import { forEachBuild } from "./builds.js";
import type { Defer, Measure, SideLoad } from "./contestant.js";
import { channelTo, type Router, singleCalls, startRouter } from "./contestants.js";
import { frame } from "./grpc-channel.js";
import { settle } from "./history.js";
import { tableOf, targetsOf, whole } from "./report.js";
import { race, speedsIn } from "./rounds.js";
import { sideLoad } from "./side-load.js";
import { AGENT_COUNT, CALLERS, NAMESPACE } from "./workload.js";

const WEBHOOKS_PER_SECOND = 50;
const WRITES_PER_SECOND = 20;
/** Less than all, since a call that is open when its round ends does not count. */
const KEPT_UP = 0.9;

async function webhookLoad(name: string, { server, clients: { triggers } }: Router, defer: Defer): Promise<SideLoad> {
  const { connection } = await triggers.createConnection({
    connection: { name: "source", provider: Provider.GITHUB, secret: SECRET },
  });
  await triggers.createSubscription({
    subscription: { connection: "source", eventType: "github.issues.opened", requiredCapabilities: ["job:triage"] },
  });
  // fetch would take several times as much of the cores that the server shares.
  const agent = new Agent({ keepAlive: true, timeout: 2_000 });
  defer(() => agent.destroy());
  const fields = JSON.stringify(OPENED).slice(1);
  return sideLoad(WEBHOOKS_PER_SECOND, async (n) => {
    // An event with the body of an earlier one counts as a redelivery.
    const body = `{"serial":${n},${fields}`;
    const posted = request(server.url + connection?.webhookPath, {
      method: "POST",
      agent,
      headers: githubHeaders(body),
    });
    const [response] = await once(posted.end(body), "response");
    const answer = await text(response as IncomingMessage);
    if (!answer.includes('"deliveries":1')) throw new Error(`${name}: a webhook made no delivery: ${answer}`);
  });
}

function workloadWrites({ server, serverOptions }: Router, defer: Defer): SideLoad {
  const channel = channelTo(server.grpcPort, defer, serverOptions.env?.CAPROUTE_ADMIN_TOKEN);
  return sideLoad(WRITES_PER_SECOND, (n) => {
    const creation = { namespace: NAMESPACE, workload: { flow: Flow.JOB, name: `Nightly ${n}` } };
    return channel.call(CatalogService.method.createWorkload, frame(CreateWorkloadRequestSchema, creation));
  });
}

async function requireTasks({ clients }: Router): Promise<void> {
  const { deliveries } = await clients.triggers.listDeliveries({ pageSize: 1_000 });
  const failed = deliveries.find(({ taskId }) => !taskId);
  if (failed) throw new Error(`a webhook made no task: ${failed.error}`);
}

/** What webhooks and an admin's writes cost the leases of the same namespace. */
export const administration: Measure = async (settings, defer) => {
  const builds = await forEachBuild(settings, async ({ name, cli }) => {
    const env = { CAPROUTE_SECRET_KEY: randomBytes(32).toString("hex") };
    const router = await startRouter(defer, { auth: true, server: { cli, env } });
    const [webhooks, writes] = [await webhookLoad(name, router, defer), workloadWrites(router, defer)];
    await settle(router.databaseUrl);
    const clean = singleCalls(`${name}, clean`, router.server.grpcPort, defer, { token: router.token });
    const busy = { ...clean, name: `${name}, beside webhooks and writes`, beside: [webhooks, writes] };
    return { name, router, clean, busy, webhooks, writes };
  });
  const contestants = builds.flatMap(({ clean, busy }) => [clean, busy]);
  const results = await race(contestants, settings);
  for (const { router } of builds) await requireTasks(router);
  const speedOf = speedsIn(results);
  const targets = builds.flatMap(({ name, clean, busy, webhooks, writes }) => [
    { name: `${busy.name}, to clean`, ratio: speedOf(busy) / speedOf(clean), must: 0.8, aim: 0.95 },
    // Otherwise a server could keep its leases fast by letting the rest wait.
    { name: `${name}: share of webhooks answered`, ratio: webhooks.rate() / WEBHOOKS_PER_SECOND, must: KEPT_UP },
    { name: `${name}: share of writes answered`, ratio: writes.rate() / WRITES_PER_SECOND, must: KEPT_UP },
  ]);
  return [
    `Single calls beside ${WEBHOOKS_PER_SECOND} webhooks and ${WRITES_PER_SECOND} workload writes a second: ` +
      `${CALLERS} callers, ${whole(AGENT_COUNT)} agents, token auth, ${builds[0].router.database}`,
    "",
    ...tableOf(results),
    "",
    ...targetsOf(targets),
  ];
};
