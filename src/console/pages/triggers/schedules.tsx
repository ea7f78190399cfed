import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { type Schedule, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { useSession } from "../../data/session.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { List } from "../../ui/list.js";
import { Empty, Notice } from "../../ui/loaded.js";
import { Chips, Json } from "../../ui/marks.js";
import { Facts } from "../../ui/page.js";
import { RunTimes } from "./run-times.js";
import { SCHEDULE, ScheduleDialog } from "./schedule-dialog.js";
import { PauseButton, State, Target, Title, Trouble } from "./trigger-cells.js";
import { Part, ShownTrigger, TriggerFacts } from "./trigger-details.js";

const { method } = TriggerService;
const RUNS_IN_A_ROW = 3;

/** A paused one has no next times either, so only its end can tell. */
function hasEnded({ paused, nextTimes, endTime }: Schedule): boolean {
  return paused ? endTime !== undefined && timestampMs(endTime) < Date.now() : nextTimes.length === 0;
}

function ScheduleFacts({ schedule }: { schedule: Schedule }): JSX.Element {
  const { cron, timeZone, startTime, endTime, allowOverlap, nextTimes, input } = schedule;
  return (
    <TriggerFacts trigger={schedule}>
      <Trouble trigger={schedule} />
      <Facts
        facts={{
          Cron: <code>{cron}</code>,
          "Time zone": timeZone,
          "While its last task is unfinished": allowOverlap ? "fires" : "skips",
          Start: startTime && <RunTimes times={[startTime]} timeZone={timeZone} />,
          End: endTime ? <RunTimes times={[endTime]} timeZone={timeZone} /> : "never",
        }}
      />
      <Part title="Next runs">
        <RunTimes times={nextTimes} timeZone={timeZone} />
        {nextTimes.length === 0 && <p class="muted">None: it {hasEnded(schedule) ? "has ended" : "is paused"}.</p>}
      </Part>
      <Part title="Input">{input ? <Json value={input} /> : <p class="muted">Only admins see it.</p>}</Part>
    </TriggerFacts>
  );
}

function Controls({ schedule, edit }: { schedule: Schedule; edit(name: string): void }): JSX.Element {
  const { scheduleId, name, cron, creator, etag } = schedule;
  const subject = `schedule ${name || cron}`;
  return (
    <>
      {!hasEnded(schedule) && (
        <PauseButton
          trigger={schedule}
          subject={subject}
          method={method.setScheduleState}
          request={(state) => ({ scheduleId, ...state })}
        />
      )}
      {!creator.startsWith("agent:") && (
        <RowButton label="Edit" subject={subject} onClick={() => edit(name || scheduleId)} />
      )}
      <ConfirmButton label="Delete" subject={subject} method={method.deleteSchedule} request={{ scheduleId, etag }}>
        <p>It fires no more, and all that is below is lost. Its deliveries and tasks stay.</p>
        <ScheduleFacts schedule={schedule} />
      </ConfirmButton>
    </>
  );
}

export function Schedules(): JSX.Element {
  const { isAdmin } = useSession();
  const { isOpen, name, add, edit, close } = useEditing();
  return (
    <>
      {isOpen &&
        (isAdmin ? (
          <ScheduleDialog name={name} onClose={close} />
        ) : (
          <Notice>Only an admin can change schedules.</Notice>
        ))}
      <ShownTrigger kind="schedule" resource={SCHEDULE}>
        {(schedule) => <ScheduleFacts schedule={schedule} />}
      </ShownTrigger>
      <List
        label="Schedules"
        title="Schedules"
        lead="What one misses while paused is not made up."
        actions={<AdminButton label="New schedule" onClick={add} />}
        method={method.listSchedules}
        rowsOf={(page) => page.schedules}
        filters={[{ kind: "text", name: "q", label: "Search schedules", placeholder: "Part of a name or requirement" }]}
        keyOf={(row) => row.scheduleId}
        empty={<Empty title="No schedules yet">Add one to start a task at set times.</Empty>}
        columns={[
          {
            title: "Schedule",
            cell: (row) => (
              <>
                <Title trigger={row} unnamed={<code>{row.cron}</code>} />
                {row.name && <Chips items={[row.cron]} />} {row.timeZone}
              </>
            ),
          },
          {
            title: "Task",
            cell: (row) => (
              <>
                <Target trigger={row} />
                <Trouble trigger={row} />
              </>
            ),
          },
          {
            title: "Next runs",
            kind: "tight",
            // It keeps its size when paused, so that the next row's button stays under the pointer.
            cell: ({ nextTimes, timeZone }) => (
              <div style={{ minHeight: `${RUNS_IN_A_ROW}lh`, minWidth: "min(28ch, 50vw)" }}>
                <RunTimes times={nextTimes.slice(0, RUNS_IN_A_ROW)} timeZone={timeZone} />
                {nextTimes.length === 0 && <span class="muted">none</span>}
              </div>
            ),
          },
          {
            title: "State",
            kind: "tight",
            cell: (row) => <State trigger={row} hasEnded={hasEnded(row)} />,
          },
          isAdmin && { title: "Actions", kind: "actions", cell: (row) => <Controls schedule={row} edit={edit} /> },
        ]}
      />
    </>
  );
}
