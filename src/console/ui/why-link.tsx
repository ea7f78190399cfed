import { create, type MessageInitShape, toJsonString } from "@bufbuild/protobuf";
import { type Duration, durationMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { RouteSchema } from "../../gen/caproute/v1/routing_pb.js";
import { labelEntries } from "../data/entries.js";
import { hrefOf, type Query } from "../data/place.js";

/** A Task, Lease, Waiter, Decision or Work has these fields, so it can be spread: `<WhyLink {...task} />`. */
interface Asked {
  readonly $typeName?: string;
  /** For work that is yet to be sent, such as a trigger's task, set its `forTask`. */
  readonly route?: MessageInitShape<typeof RouteSchema>;
  readonly decisionId?: string;
  readonly taskId?: string;
  readonly leaseId?: string;
  readonly waiterId?: string;
  /** Without an id, what else the answer depends on. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly priority?: number;
  readonly maxWait?: Duration;
}

function queryFor(asked: Asked): Query {
  const { route, decisionId, taskId, leaseId, waiterId, labels, priority, maxWait } = asked;
  if (decisionId) return { decision_id: decisionId };
  // A task names its latest lease, and a lease its task. Each is asked about itself.
  if (leaseId && asked.$typeName !== "caproute.v1.Task") return { lease_id: leaseId };
  if (taskId) return { task_id: taskId };
  return {
    // A waiter is soon gone, and its question can then still be asked.
    waiter_id: waiterId,
    // The whole message, so that no field can be left behind.
    route: toJsonString(RouteSchema, create(RouteSchema, route)),
    label: labelEntries(labels),
    priority: priority ? String(priority) : "",
    wait: maxWait && String(durationMs(maxWait) / 1_000),
  };
}

/** Opens Explain on the very question that was asked: by its id, or else by its whole route. */
export function WhyLink(asked: Asked): JSX.Element {
  const name = asked.route?.requiredCapabilities?.join(", ") ?? "";
  return (
    <a class="button small" href={hrefOf(["explain"], queryFor(asked))} aria-label={`Why? ${name}`}>
      Why?
    </a>
  );
}
