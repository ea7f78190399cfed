import { Role } from "../src/gen/caproute/v1/token_pb.js";
import { startIssuer } from "../test/support/issuer.js";
import type { Measure } from "./contestant.js";
import { singleCalls, startRouter } from "./contestants.js";
import { tableOf, whole } from "./report.js";
import { race } from "./rounds.js";
import { AGENT_COUNT, CALLERS } from "./workload.js";

const DAY_SECONDS = 86_400;

/** The same calls to one server: with a stored token, and with a JWT as Kubernetes issues it. */
export const jwt: Measure = async (schedule, defer) => {
  const issuer = await startIssuer({ alg: "RS256" });
  defer(() => issuer.close());
  const args = ["--oidc-issuer", issuer.url, "--oidc-audience", issuer.audience];
  const { server, clients, token, database } = await startRouter(defer, { auth: true, server: { args } });
  const sub = "system:serviceaccount:shop:bench";
  await clients.tokens.putBinding({
    binding: { name: "bench", issuer: issuer.url, claims: { sub }, role: Role.CALLER, principal: "service:bench" },
  });
  const named = (name: string) => ({ name, uid: crypto.randomUUID() });
  const signed = await issuer.sign({
    sub,
    exp: Math.floor(Date.now() / 1_000) + DAY_SECONDS,
    "kubernetes.io": {
      namespace: "shop",
      node: named("node-1"),
      pod: named("bench-0"),
      serviceaccount: named("bench"),
    },
  });
  const contestants = [
    singleCalls("a stored token", server.grpcPort, defer, { token }),
    singleCalls(`a JWT of ${whole(signed.length)} bytes`, server.grpcPort, defer, { token: signed }),
  ];
  return [
    `Lease-and-release cycles by kind of token (target: a ratio of 0.9): ${whole(AGENT_COUNT)} agents, ` +
      `${CALLERS} callers, single calls, ${database}`,
    "",
    ...tableOf(await race(contestants, schedule)),
  ];
};
