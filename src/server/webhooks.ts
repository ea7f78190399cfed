import type { IncomingMessage } from "node:http";
import type { Limits } from "../core/limits.js";
import { type Reason, Rejection } from "../core/rejection.js";
import { WEBHOOK_PREFIX } from "../features/triggers/connections/connection.js";
import type { Intake, Receipt } from "../features/triggers/intake/intake.js";
import type { Share } from "./capacity.js";
import { type Route, sendProblem, toConnectError } from "./route.js";
import type { Site } from "./site.js";

/** Where Connect's status for the code would mislead a source about retrying. */
const STATUSES: Partial<Record<Reason, number>> = { MESSAGE_TOO_LARGE: 413, OVERLOADED: 503 };

function tooLarge({ webhookBytes }: Limits): Rejection {
  const message = `the event is over the limit of ${webhookBytes} bytes; send less, or raise --webhook-bytes`;
  return new Rejection("MESSAGE_TOO_LARGE", message, { limit: String(webhookBytes) });
}

/** Reads to the end even after a refusal, keeping nothing: a source that is cut off never sees the refusal. */
async function readEvent(request: IncomingMessage, limits: Limits, share: Share): Promise<Buffer> {
  const declared = Number(request.headers["content-length"]) || 0;
  const chunks: Buffer[] = [];
  let size = 0;
  let refusal: Rejection | undefined;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    const expected = Math.max(size, declared);
    // An event within its own limit must fit when it is alone.
    refusal ??=
      expected > limits.webhookBytes ? tooLarge(limits) : share.growTo(Math.min(expected, limits.bytesInFlight));
    if (refusal) {
      chunks.length = 0;
      share.release();
    } else chunks.push(chunk);
  }
  if (refusal) throw refusal;
  return Buffer.concat(chunks);
}

export function webhookRoute({ pipeline, limits }: Site, intake: Intake): Route {
  async function receive(request: IncomingMessage, share: Share): Promise<Receipt> {
    const accept = await intake(request.url?.split("?", 1)[0]?.slice(WEBHOOK_PREFIX.length) ?? "");
    const body = await readEvent(request, limits, share);
    return accept({ body, header: (name) => request.headers[name]?.toString() ?? "" });
  }

  return {
    path: `${WEBHOOK_PREFIX}*`,
    methods: ["POST"],
    anyHost: true,
    async handle(request, response) {
      try {
        const receipt = await pipeline.occupy((share) => receive(request, share));
        response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(receipt));
      } catch (error) {
        if (!(error instanceof Rejection && error.reason in STATUSES)) throw error;
        sendProblem(response, toConnectError(error), STATUSES[error.reason]);
      }
    },
  };
}
