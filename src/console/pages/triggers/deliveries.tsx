import type { JSX } from "preact";
import { TaskState } from "../../../gen/caproute/v1/task_pb.js";
import { type Delivery, DeliveryOutcome } from "../../../gen/caproute/v1/trigger_pb.js";
import { hrefOf, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { Empty, type Tone } from "../../ui/loaded.js";
import { Badge, Time, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { PagedTable } from "../../ui/table.js";

const TONES: Partial<Record<DeliveryOutcome, Tone>> = {
  [DeliveryOutcome.DISPATCHED]: "good",
  [DeliveryOutcome.FAILED]: "bad",
};

function Cause({ delivery: { triggerId, scheduleTime, eventId, eventType } }: { delivery: Delivery }): JSX.Element {
  return (
    <a href={hrefOf(["triggers", "deliveries"], { trigger_id: triggerId })} title="Show only this trigger's deliveries">
      {scheduleTime ? (
        <>
          Scheduled for <Time at={scheduleTime} exact />
        </>
      ) : (
        `Event ${eventId} (${eventType})`
      )}
    </a>
  );
}

export function Deliveries({ query }: Place): JSX.Element {
  const { api } = useSession();
  const triggerId = query.get("trigger_id") ?? "";
  const pages = usePages(
    (pageToken, call) => api.triggers.listDeliveries({ pageToken, triggerId }, call),
    [triggerId],
    LIVE,
  );
  return (
    <Card
      flush
      title="Deliveries"
      lead={triggerId ? `The firings of trigger ${triggerId}.` : "Every firing, newest first."}
      actions={
        triggerId && (
          <a class="button" href={hrefOf(["triggers", "deliveries"])}>
            Show all
          </a>
        )
      }
    >
      <PagedTable
        label="Deliveries"
        pages={pages}
        rowsOf={(page) => page.deliveries}
        keyOf={({ deliveryId }) => deliveryId}
        empty={
          <Empty title="Nothing has fired yet">
            Each firing of a schedule or subscription shows here with its task.
          </Empty>
        }
        columns={[
          { title: "Cause", cell: (delivery) => <Cause delivery={delivery} /> },
          {
            title: "Outcome",
            kind: "tight",
            cell: ({ outcome }) => <Badge tone={TONES[outcome]}>{wordsOf(DeliveryOutcome[outcome])}</Badge>,
          },
          {
            title: "Task",
            cell: ({ taskId, taskState, error }) => (
              <>
                {taskId && (
                  <a href={hrefOf(["activity", "tasks", taskId])}>
                    Task {taskState !== TaskState.UNSPECIFIED && wordsOf(TaskState[taskState])}
                  </a>
                )}
                {error && <p class="muted">{error}</p>}
              </>
            ),
          },
          { title: "When", kind: "tight", cell: ({ createTime }) => <Time at={createTime} /> },
        ]}
      />
    </Card>
  );
}
