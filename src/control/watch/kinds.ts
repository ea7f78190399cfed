import type { DescMessage } from "@bufbuild/protobuf";
import type { Caller } from "../../api/caller.js";
import type { Resource } from "../../api/resource/declaration.js";
import type { Noticed } from "../../api/resource/notice.js";
import { messagesOf } from "../../api/resource/read.js";
import { ADMINS, READERS } from "../../api/service.js";
import { invalid, Rejection } from "../../core/rejection.js";
import { quote } from "../../core/words.js";
import { preferences } from "../../scheduling/policy/preference.js";
import { quotas } from "../../scheduling/policy/quota.js";
import { rules } from "../../scheduling/policy/rule.js";
import type { ApprovalRow } from "../../store/entities/approvals.js";
import type { DeliveryRow, EventTypeRow } from "../../store/entities/triggers.js";
import type { WatchedKind } from "../../store/watch-log/notice.js";
import { approvalAsSeenBy } from "../approvals/approval.js";
import { executors } from "../catalog/executors.js";
import { workflows } from "../catalog/workflows.js";
import { workloads } from "../catalog/workloads.js";
import { namespaceMessage } from "../fleet/namespaces.js";
import { etagOf, type Settings } from "../fleet/settings.js";
import { bindings } from "../identity/bindings.js";
import { tokenMessage } from "../identity/token.js";
import { connections } from "../triggers/connections/resource.js";
import { deliveryMessages } from "../triggers/deliveries.js";
import { eventTypeMessage } from "../triggers/events/handlers.js";
import { schedules } from "../triggers/schedules/resource.js";
import { subscriptions } from "../triggers/subscriptions/resource.js";
import { agentKind, ejectionKind, stateKind } from "./agents.js";
import { type Kind, plainKind } from "./kind.js";
import { leaseKind, taskKind, waiterKind } from "./work.js";

function resourceKind<Row, Schema extends DescMessage, Related>(
  resource: Resource<Row, Schema, Related>,
): Kind<Noticed<Row>> {
  return {
    readers: resource.readers,
    async show(notices, { context, asker }) {
      const seen = notices.map(([, action, , value]) => {
        if (!value || !resource.maySee(value.row, asker.caller)) return undefined;
        return action === "-" ? null : value;
      });
      const rows = seen.flatMap((value) => (value ? [value.row] : []));
      const messages = (await messagesOf(context, resource, asker, rows)) as { etag?: string }[];
      let next = 0;
      return seen.map((value) => {
        if (!value) return value;
        const message = messages[next++];
        return { ...message, etag: message?.etag && value.etag };
      });
    },
  };
}

const namespaceKind: Kind<Settings> = {
  readers: READERS,
  async show(notices, { context, asker: { namespace, caller } }) {
    const present = await context.engine.read(namespace, (fleet) => namespaceMessage(namespace, fleet), caller);
    return notices.map(([, , , settings]) => settings && { ...present, ...settings, etag: etagOf(settings) });
  },
};

const deliveryKind: Kind<DeliveryRow> = {
  readers: READERS,
  show(notices, { context, asker }) {
    const rows = notices.map(([, , , row]) => row as DeliveryRow);
    return deliveryMessages(context, rows, asker, false);
  },
};

/** Whatever the record follows must be here, or this does not compile. */
export const KINDS: Readonly<Record<WatchedKind, Kind<unknown>>> = {
  namespace: namespaceKind,
  agent: agentKind,
  state: stateKind,
  ejection: ejectionKind,
  rule: resourceKind(rules),
  quota: resourceKind(quotas),
  preference: resourceKind(preferences),
  executor: resourceKind(executors),
  workload: resourceKind(workloads),
  workflow: resourceKind(workflows),
  schedule: resourceKind(schedules),
  subscription: resourceKind(subscriptions),
  connection: resourceKind(connections),
  event_type: plainKind<Noticed<EventTypeRow>>(READERS, ({ row }, _name, { asker }) =>
    eventTypeMessage(row, asker.caller),
  ),
  token: plainKind(ADMINS, tokenMessage),
  binding: resourceKind(bindings),
  approval: plainKind<ApprovalRow>(READERS, (row, _id, { asker }) => ({
    ...approvalAsSeenBy(asker.caller, row),
    arguments: undefined,
  })),
  lease: leaseKind,
  waiter: waiterKind,
  task: taskKind,
  delivery: deliveryKind,
};

const NAMES = Object.keys(KINDS) as WatchedKind[];

/** The kinds that a request asks for, in one order. With none, all that the caller may read. */
export function kindsOf(asked: readonly string[], { role }: Caller): WatchedKind[] {
  const wanted = new Set<string>();
  for (const [at, text] of asked.entries()) {
    const field = `kinds[${at}]`;
    const kind = NAMES.find((name) => name === text.trim().toLowerCase());
    if (!kind) throw invalid(field, `${quote(text)} is not a kind; give one of ${NAMES.join(", ")}`);
    const { readers } = KINDS[kind];
    if (!readers.includes(role))
      throw new Rejection(
        "ROLE_NOT_ALLOWED",
        `a token with the role ${role} may not watch the kind ${kind}; leave it out, or use one with ${readers.join(" or ")}`,
        { field },
      );
    wanted.add(kind);
  }
  return NAMES.filter((kind) => (wanted.size > 0 ? wanted.has(kind) : KINDS[kind].readers.includes(role)));
}
