import type { JSX } from "preact";
import { useSession } from "../../data/session.js";
import { useAction } from "../../data/use-action.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { Empty, ProblemNotice } from "../../ui/loaded.js";
import { Chips } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { PagedTable } from "../../ui/table.js";
import { Controls, StateLink, Target } from "./trigger-cells.js";

export function Subscriptions(): JSX.Element {
  const { api, isAdmin } = useSession();
  const pages = usePages((pageToken, call) => api.triggers.listSubscriptions({ pageToken }, call), [], LIVE);
  const action = useAction();
  return (
    <>
      <ProblemNotice problem={action.problem} />
      <Card flush title="Subscriptions" lead="Each starts a task for every event that passes its filter.">
        <PagedTable
          label="Subscriptions"
          pages={pages}
          rowsOf={(page) => page.subscriptions}
          keyOf={({ subscriptionId }) => subscriptionId}
          empty={
            <Empty title="No subscriptions yet">
              Add a connection, then subscribe with the CLI or let a builder agent ask.
            </Empty>
          }
          columns={[
            {
              title: "Event",
              cell: ({ eventType, connection, description }) => (
                <>
                  <strong>{eventType}</strong> from {connection}
                  <p class="muted">{description}</p>
                </>
              ),
            },
            {
              title: "Filter",
              cell: ({ filter }) =>
                Object.keys(filter).length > 0 ? (
                  <Chips items={Object.entries(filter).map((entry) => entry.join(" = "))} />
                ) : (
                  <span class="muted">every event</span>
                ),
            },
            { title: "Task", cell: (subscription) => <Target trigger={subscription} /> },
            {
              title: "State",
              kind: "tight",
              cell: ({ subscriptionId, paused, blockedReason }) => (
                <StateLink id={subscriptionId} blockedReason={blockedReason} state={paused ? "paused" : "active"} />
              ),
            },
            isAdmin && {
              title: "Actions",
              kind: "actions",
              cell: ({ subscriptionId, paused, eventType, etag }) => (
                <Controls
                  subject={`subscription to ${eventType}`}
                  paused={paused}
                  toggle={() =>
                    action.run(() =>
                      api.triggers
                        .setSubscriptionState({ subscriptionId, paused: !paused, etag })
                        .finally(pages.reload),
                    )
                  }
                  remove={() => api.triggers.deleteSubscription({ subscriptionId, etag }).finally(pages.reload)}
                />
              ),
            },
          ]}
        />
      </Card>
    </>
  );
}
