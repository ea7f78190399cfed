import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import {
  type Delivery,
  DeliveryOutcome,
  type Schedule,
  type Subscription,
  TriggerService,
} from "../../../gen/caproute/v1/trigger_pb.js";
import { problemOf } from "../../data/api.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useAnswer } from "../../data/use-read.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { type Column, type Filter, List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Time } from "../../ui/marks.js";
import { endingOf } from "./ending.js";

const FILTERS: readonly Filter[] = [
  { kind: "text", name: "triggerId", label: "Trigger", placeholder: "Name or id" },
  {
    kind: "choice",
    name: "outcome",
    label: "Outcome",
    options: [
      ["", "any"],
      ["DISPATCHED", "made a task"],
      ["FAILED", "failed to make a task"],
      ["SKIPPED", "skipped"],
    ],
  },
  { kind: "text", name: "eventId", label: "Event id", more: true },
  { kind: "text", name: "deliveryId", label: "Delivery id", more: true },
  { kind: "time", more: true },
];

const COLUMNS: readonly Column<Delivery>[] = [
  { title: "Trigger", cell: (delivery) => <Trigger delivery={delivery} /> },
  {
    title: "Cause",
    cell: ({ scheduleTime, eventType, eventId }) =>
      scheduleTime ? (
        <>
          Scheduled for <Time at={scheduleTime} exact />
        </>
      ) : (
        <>
          {eventType}
          <p class="muted code">{eventId}</p>
        </>
      ),
  },
  { title: "Outcome", cell: (delivery) => <Outcome delivery={delivery} /> },
  { title: "When", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
];

export function Deliveries(): JSX.Element {
  const { isAdmin } = useSession();
  return (
    <List
      label="Deliveries"
      title="Deliveries"
      lead="Every firing, newest first."
      method={TriggerService.method.listDeliveries}
      filters={FILTERS}
      rowsOf={({ deliveries }) => deliveries}
      keyOf={({ deliveryId }) => deliveryId}
      columns={[...COLUMNS, isAdmin && { title: "Actions", kind: "actions", cell: (it) => <Rerun delivery={it} /> }]}
      empty={
        <Empty title="Nothing has fired yet">Each firing of a schedule or subscription shows here with its task.</Empty>
      }
      noMatch="Names and ids must be given in full. Old deliveries are not kept."
    />
  );
}

/** Null if it has been deleted. The rows of one trigger share a read. */
function useTrigger({ triggerId, scheduleTime }: Delivery): Schedule | Subscription | null | undefined {
  const { api, namespace } = useSession();
  return useAnswer([namespace, ["DeliveryTrigger"], triggerId], async (call) => {
    try {
      return scheduleTime
        ? (await api.triggers.getSchedule({ scheduleId: triggerId }, call)).schedule
        : (await api.triggers.getSubscription({ subscriptionId: triggerId }, call)).subscription;
    } catch (error) {
      if (problemOf(error).code !== Code.NotFound) throw error;
      return null;
    }
  }).data;
}

function Trigger({ delivery }: { delivery: Delivery }): JSX.Element {
  const { triggerId, scheduleTime, deliveryId } = delivery;
  const trigger = useTrigger(delivery);
  const name =
    trigger && (trigger.name || trigger.description || ("cron" in trigger ? trigger.cron : trigger.eventType));
  return (
    <>
      <a href={hrefOf(["triggers", "deliveries"], { triggerId })}>
        {scheduleTime ? "Schedule" : "Subscription"} {name || triggerId}
      </a>{" "}
      {trigger === null && <Badge>deleted</Badge>}
      {trigger?.paused && <Badge>paused</Badge>}
      <p class="muted code">{deliveryId}</p>
    </>
  );
}

function Outcome({ delivery }: { delivery: Delivery }): JSX.Element {
  const { taskId, error, rerunTime } = delivery;
  const { words, tone } = endingOf(delivery);
  return (
    <>
      <Badge tone={tone}>{words}</Badge> {taskId && <a href={hrefOf(["activity", "tasks", taskId])}>Task</a>}
      {error && <p class="muted">{error}</p>}
      {rerunTime && (
        <p class="muted">
          Run again <Time at={rerunTime} />
        </p>
      )}
    </>
  );
}

/** Only an event that made no task can be run again, and only while its subscription is active. */
function Rerun({ delivery }: { delivery: Delivery }): JSX.Element | null {
  const { deliveryId, eventId, outcome } = delivery;
  const trigger = useTrigger(delivery);
  if (outcome !== DeliveryOutcome.FAILED || !eventId || trigger === null || trigger?.paused) return null;
  return (
    <ConfirmButton
      label="Rerun"
      subject={`delivery ${deliveryId}`}
      danger={false}
      method={TriggerService.method.rerunDelivery}
      request={{ deliveryId }}
    >
      <p>
        Event <code>{eventId}</code> gets another try at making its task, with the input that it had and the
        subscription as it stands now. It never makes more than one.
      </p>
    </ConfirmButton>
  );
}
