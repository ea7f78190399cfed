import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useSession } from "../../data/session.js";
import { useAction } from "../../data/use-action.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { AdminButton } from "../../ui/buttons.js";
import { Empty, ProblemNotice } from "../../ui/loaded.js";
import { Chips, Time } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { useSaved } from "../../ui/saved.js";
import { PagedTable } from "../../ui/table.js";
import { ScheduleDialog } from "./schedule-dialog.js";
import { Controls, StateLink, Target } from "./trigger-cells.js";

export function Schedules(): JSX.Element {
  const { api, isAdmin } = useSession();
  const pages = usePages((pageToken, call) => api.triggers.listSchedules({ pageToken }, call), [], LIVE);
  const [adding, setAdding] = useState(false);
  const [warnings, onSaved] = useSaved(pages.reload);
  const action = useAction();
  return (
    <>
      {warnings}
      <ProblemNotice problem={action.problem} />
      <Card
        flush
        title="Schedules"
        lead="What one misses while paused is not made up."
        actions={<AdminButton label="New schedule" onClick={() => setAdding(true)} />}
      >
        <PagedTable
          label="Schedules"
          pages={pages}
          rowsOf={(page) => page.schedules}
          keyOf={({ scheduleId }) => scheduleId}
          empty={<Empty title="No schedules yet">Add one to start a task at set times.</Empty>}
          columns={[
            {
              title: "When",
              cell: ({ cron, timeZone, description }) => (
                <>
                  <Chips items={[cron]} /> {timeZone || "UTC"}
                  <p class="muted">{description}</p>
                </>
              ),
            },
            { title: "Task", cell: (schedule) => <Target trigger={schedule} /> },
            { title: "Next", kind: "tight", cell: ({ nextTimes }) => <Time at={nextTimes[0]} /> },
            {
              title: "State",
              kind: "tight",
              cell: ({ scheduleId, paused, nextTimes, blockedReason }) => (
                <StateLink
                  id={scheduleId}
                  blockedReason={blockedReason}
                  state={paused ? "paused" : nextTimes.length > 0 ? "active" : "ended"}
                />
              ),
            },
            isAdmin && {
              title: "Actions",
              kind: "actions",
              cell: ({ scheduleId, paused, cron, etag }) => (
                <Controls
                  subject={`schedule ${cron}`}
                  paused={paused}
                  toggle={() =>
                    action.run(() =>
                      api.triggers.setScheduleState({ scheduleId, paused: !paused, etag }).finally(pages.reload),
                    )
                  }
                  remove={() => api.triggers.deleteSchedule({ scheduleId, etag }).finally(pages.reload)}
                />
              ),
            },
          ]}
        />
      </Card>
      {adding && <ScheduleDialog onSaved={onSaved} onClose={() => setAdding(false)} />}
    </>
  );
}
