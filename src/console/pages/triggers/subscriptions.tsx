import { toJson } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { type InputSource, type Subscription, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { useSession } from "../../data/session.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { resource } from "../../ui/form/resource.js";
import { List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Chips } from "../../ui/marks.js";
import { Facts } from "../../ui/page.js";
import { PauseButton, State, Target, Title, Trouble } from "./trigger-cells.js";
import { Part, ShownTrigger, TriggerFacts } from "./trigger-details.js";

const { method } = TriggerService;
const SUBSCRIPTION = resource(
  method.getSubscription,
  (subscriptionId) => ({ subscriptionId }),
  ({ subscription }) => subscription,
);

function Filter({ filter, most }: { filter: Subscription["filter"]; most?: number }): JSX.Element {
  const entries = Object.entries(filter).map((entry) => entry.join(" = "));
  return entries.length > 0 ? <Chips items={entries} most={most} /> : <span class="muted">every event</span>;
}

function sourceText({ source }: InputSource): string {
  if (source.case === "pointer") return `from ${source.value || "the whole event"}`;
  return source.case ? `is ${JSON.stringify(toJson(ValueSchema, source.value))}` : "is fixed, and only admins see it";
}

function SubscriptionFacts({ subscription }: { subscription: Subscription }): JSX.Element {
  const mapping = Object.entries(subscription.inputMapping).map(([key, source]) => `${key} ${sourceText(source)}`);
  return (
    <TriggerFacts trigger={subscription}>
      <Trouble trigger={subscription} />
      <Facts facts={{ Event: subscription.eventType, Connection: subscription.connection }} />
      <Part title="Filter">
        <Filter filter={subscription.filter} />
      </Part>
      <Part title="Input">
        <pre>{mapping.join("\n") || "event from the whole event"}</pre>
      </Part>
    </TriggerFacts>
  );
}

function Controls({ subscription }: { subscription: Subscription }): JSX.Element {
  const { subscriptionId, name, eventType, etag } = subscription;
  const subject = `subscription ${name || `to ${eventType}`}`;
  return (
    <>
      <PauseButton
        trigger={subscription}
        subject={subject}
        method={method.setSubscriptionState}
        request={(state) => ({ subscriptionId, ...state })}
      />
      <ConfirmButton
        label="Delete"
        subject={subject}
        method={method.deleteSubscription}
        request={{ subscriptionId, etag }}
      >
        <p>
          Its events start no more tasks, its failed deliveries cannot be run again, and all that is below is lost. Its
          deliveries and tasks stay.
        </p>
        <SubscriptionFacts subscription={subscription} />
      </ConfirmButton>
    </>
  );
}

export function Subscriptions(): JSX.Element {
  const { isAdmin } = useSession();
  return (
    <>
      <ShownTrigger kind="subscription" resource={SUBSCRIPTION}>
        {(subscription) => <SubscriptionFacts subscription={subscription} />}
      </ShownTrigger>
      <List
        label="Subscriptions"
        title="Subscriptions"
        lead="Each starts a task for every event that passes its filter."
        method={method.listSubscriptions}
        rowsOf={(page) => page.subscriptions}
        filters={[
          { kind: "text", name: "q", label: "Search subscriptions", placeholder: "Part of a name or event type" },
        ]}
        keyOf={(row) => row.subscriptionId}
        empty={
          <Empty title="No subscriptions yet">
            Add a connection, then subscribe with the CLI or let a builder agent ask.
          </Empty>
        }
        columns={[
          {
            title: "Subscription",
            cell: (row) => (
              <>
                <Title trigger={row} unnamed={row.eventType} />
                <p>
                  {row.name && row.eventType} from {row.connection}
                </p>
              </>
            ),
          },
          { title: "Filter", cell: ({ filter }) => <Filter filter={filter} most={4} /> },
          {
            title: "Task",
            cell: (row) => (
              <>
                <Target trigger={row} />
                <Trouble trigger={row} />
              </>
            ),
          },
          { title: "State", kind: "tight", cell: (row) => <State trigger={row} /> },
          isAdmin && { title: "Actions", kind: "actions", cell: (row) => <Controls subscription={row} /> },
        ]}
      />
    </>
  );
}
