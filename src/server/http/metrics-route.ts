import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { bearerOf, hashOf, isSameHash } from "../../control/identity/secret.js";
import type { Live } from "../../core/live.js";
import { Rejection } from "../../core/rejection.js";
import { Role, TokenService } from "../../gen/caproute/v1/token_pb.js";
import type { Monitor } from "../../operations/metrics/monitor.js";
import type { CallExchange } from "../shared/exchange.js";
import type { Site } from "../shared/site.js";
import { HttpExchange } from "./exchange.js";
import type { Route } from "./route.js";

const { getCaller } = TokenService.method;

/** Asks GetCaller, so that tokens are checked in one place. It goes round the pipeline: an overload must be visible. */
async function requireAdminToken({ endpoints }: Site, exchange: CallExchange): Promise<void> {
  const answer = await endpoints.find(({ method }) => method === getCaller)?.invoke(create(getCaller.input), exchange);
  const caller = create(getCaller.output, answer as MessageInitShape<typeof getCaller.output> | undefined);
  if (caller.role === Role.ADMIN && caller.namespace === "") return;
  throw new Rejection(
    "METRICS_NOT_ALLOWED",
    "/metrics covers every namespace, and this token is for one; send a token of --metrics-token-file",
  );
}

/** Only this route knows these tokens, so they open nothing else, and they work while the database is away. */
function isAmong(tokens: readonly string[], authorization: string | undefined): boolean {
  const hash = hashOf(bearerOf(authorization) ?? "");
  return tokens.some((token) => isSameHash(hash, hashOf(token)));
}

export function metricsRoute(
  site: Site,
  monitor: Monitor,
  needsToken: boolean,
  tokens?: Live<readonly string[]>,
): Route {
  const { pipeline, ready } = site;
  return {
    path: "/metrics",
    methods: ["GET", "HEAD"],
    async handle(request, response) {
      if (needsToken && !isAmong(tokens?.current ?? [], request.headers.authorization))
        await requireAdminToken(site, new HttpExchange(request, response));
      const { ordinary, urgent } = pipeline.capacity;
      const requests = ordinary.requests.held + urgent.requests.held;
      const bytes = ordinary.bytes.held + urgent.bytes.held;
      const text = await monitor.scrape({ requests, bytes, waiting: pipeline.waiting, ready: ready() });
      response
        .writeHead(200, { "content-type": "text/plain; version=0.0.4; charset=utf-8", "cache-control": "no-store" })
        .end(text);
    },
  };
}
