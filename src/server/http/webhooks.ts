import type { IncomingMessage } from "node:http";
import { WEBHOOK_PREFIX } from "../../control/triggers/connections/connection.js";
import type { Intake, Receipt } from "../../control/triggers/intake/intake.js";
import type { Limits } from "../../core/limits.js";
import { type Reason, Rejection } from "../../core/rejection.js";
import { Place } from "../shared/place.js";
import type { Site } from "../shared/site.js";
import { readBounded } from "./bounded-body.js";
import { headerBytesOf } from "./place.js";
import { sendProblem } from "./problem.js";
import type { Route } from "./route.js";

/** Where Connect's status for the code would mislead a source about retrying. */
const STATUSES: Partial<Record<Reason, number>> = { MESSAGE_TOO_LARGE: 413, OVERLOADED: 503 };

function tooLarge({ webhookBytes }: Limits): Rejection {
  const message = `the event is over the limit of ${webhookBytes} bytes; send less, or raise --webhook-bytes`;
  return new Rejection("MESSAGE_TOO_LARGE", message, { limit: String(webhookBytes) });
}

export function webhookRoute({ pipeline, limits }: Site, intake: Intake): Route {
  async function receive(request: IncomingMessage): Promise<Receipt> {
    const id = request.url?.split("?", 1)[0]?.slice(WEBHOOK_PREFIX.length) ?? "";
    const { namespace, accept } = await intake(id);
    const place = new Place(pipeline.capacity.ordinary, { namespace, token: id }, headerBytesOf(request));
    try {
      const body = await readBounded(request, place.enter() ?? place, {
        contentLength: request.headers["content-length"],
        maxBytes: limits.webhookBytes,
        tooLarge: () => tooLarge(limits),
      });
      if (body instanceof Rejection) throw body;
      return await place.inTurn((spend) => {
        spend(body.length);
        return accept({ body, header: (name) => request.headers[name]?.toString() ?? "" });
      });
    } finally {
      place.release();
    }
  }

  return {
    path: `${WEBHOOK_PREFIX}*`,
    methods: ["POST"],
    anyHost: true,
    async handle(request, response) {
      try {
        const receipt = await pipeline.occupy(() => receive(request));
        response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(receipt));
      } catch (error) {
        if (!(error instanceof Rejection && error.reason in STATUSES)) throw error;
        sendProblem(response, error, STATUSES[error.reason]);
      }
    },
  };
}
