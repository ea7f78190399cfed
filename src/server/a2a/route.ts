import type { IncomingMessage, ServerResponse } from "node:http";
import { create } from "@bufbuild/protobuf";
import { ANONYMOUS } from "../../api/caller.js";
import type { Callers } from "../../api/callers.js";
import { advertised } from "../../api/issuer.js";
import { namespaceOf } from "../../api/namespace.js";
import { Rejection } from "../../core/rejection.js";
import { ListCapabilitiesRequestSchema } from "../../gen/caproute/v1/agent_pb.js";
import { HttpExchange } from "../http/exchange.js";
import { jsonRpcRoute } from "../http/json-rpc.js";
import { ownAddress } from "../http/own-address.js";
import { inPlace } from "../http/place.js";
import { sendProblem } from "../http/problem.js";
import type { Route } from "../http/route.js";
import { localCalls } from "../shared/local-calls.js";
import type { Site } from "../shared/site.js";
import { callersCard, type Entrance, publicCard } from "./card.js";

const PATH = "/a2a";
const CARD = "/.well-known/agent-card.json";
/** A client that is given `/a2a/NAMESPACE/` as an agent's address looks for its card there. */
const CARD_BELOW = /^\/a2a(?:\/([^/?]+))?\/\.well-known\/agent-card\.json(\?|$)/;

interface A2aOptions {
  readonly callers: Pick<Callers, "authenticate"> | undefined;
  readonly needsToken: boolean;
  readonly publicUrl: string | undefined;
}

/** Serves A2A and its cards. The library is loaded by the first call, since many servers get none. */
export function a2aRoutes(site: Site, { callers, needsToken, publicUrl }: A2aOptions): Route[] {
  const { pipeline, endpoints } = site;
  const entranceFor = (incoming: IncomingMessage): Entrance => ({
    url: ownAddress(incoming, publicUrl) + PATH,
    needsToken,
    issuers: advertised(site.issuers).map(({ url }) => url),
  });

  async function serveCard(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { url = "" } = incoming;
    const below = CARD_BELOW.exec(url);
    if (!below && !url.startsWith(CARD)) {
      const message = `nothing is served there; a namespace's card is at ${PATH}/NAMESPACE${CARD}`;
      return sendProblem(outgoing, new Rejection("UNKNOWN_ROUTE", message), 404);
    }
    const namespace = below?.[1] ? namespaceOf(below[1], ANONYMOUS) : "";
    const send = (card: string): void =>
      void outgoing.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" }).end(card);
    if (needsToken) return send(JSON.stringify(publicCard(entranceFor(incoming), namespace)));
    await inPlace(pipeline, "A2aCard", [incoming, outgoing], async (place) => {
      if (place instanceof Rejection) throw pipeline.turnedAway("A2aCard", place);
      const exchange = new HttpExchange(incoming, outgoing, place);
      const invoke = () => callersCard(entranceFor(incoming), namespace, localCalls(endpoints, exchange));
      const request = create(ListCapabilitiesRequestSchema, { namespace });
      const card = JSON.stringify(await pipeline.unary({ method: { name: "A2aCard" }, invoke }, request, exchange));
      const refusal = place.refusalToSend(Buffer.byteLength(card));
      if (refusal) throw refusal;
      place.sending(Buffer.byteLength(card));
      send(card);
    });
  }

  return [
    jsonRpcRoute(site, PATH, "A2a", async (call) => {
      const { answerA2a } = await import("./protocol.js");
      await answerA2a({ site, callers, entrance: entranceFor(call.http[0]) }, call);
    }),
    ...[CARD, `${PATH}/*`].map((path) => ({ path, methods: ["GET"], handle: serveCard })),
  ];
}
