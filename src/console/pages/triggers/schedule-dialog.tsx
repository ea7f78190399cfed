import { type Timestamp, timestampFromDate } from "@bufbuild/protobuf/wkt";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { linesOf } from "../../data/entries.js";
import { useSession } from "../../data/session.js";
import { parseInput } from "../../data/task-input.js";
import { useForm } from "../../data/use-form.js";
import { useRequestId } from "../../data/use-request-id.js";
import { useWorkload } from "../../data/use-workload.js";
import { Dialog } from "../../ui/dialog.js";
import { CheckField, TextField } from "../../ui/field.js";
import type { EditorProps } from "../../ui/saved.js";
import { WorkloadPicker } from "../../ui/workload-picker.js";

const IN_OWN_ZONE = "Optional. In your own time zone.";

/** A `datetime-local` value has no offset, so Date reads it in the browser's zone. */
function timeOf(text: string): Timestamp | undefined {
  return text === "" ? undefined : timestampFromDate(new Date(text));
}

export function ScheduleDialog({ onSaved, onClose }: EditorProps): JSX.Element {
  const { api } = useSession();
  const { values, bind, action, problemShown } = useForm({
    cron: "",
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    startTime: "",
    endTime: "",
    workloadId: "",
    requiredCapabilities: "",
    agent: "",
    principal: "",
    input: "",
    description: "",
  });
  const [allowOverlap, setAllowOverlap] = useState(false);
  const { workload } = useWorkload(values.workloadId);
  const requestId = useRequestId([values, allowOverlap]);
  const picked = bind("workloadId");
  async function write(): Promise<void> {
    const { input, error } = parseInput(values.input);
    if (error) throw new Error(error);
    const schedule = {
      ...values,
      allowOverlap,
      input,
      startTime: timeOf(values.startTime),
      endTime: timeOf(values.endTime),
      requiredCapabilities: values.workloadId ? [] : linesOf(values.requiredCapabilities),
    };
    onSaved(await api.triggers.createSchedule({ schedule, requestId }));
  }
  return (
    <Dialog
      title="New schedule"
      submit={{ label: "Create", action, write }}
      problemShown={problemShown}
      onClose={onClose}
    >
      <div class="columns">
        <TextField
          label="Cron"
          placeholder="0 9 * * 1-5"
          help="Minute, hour, day, month, weekday; or @daily and the like."
          code
          required
          {...bind("cron")}
        />
        <TextField label="Time zone" placeholder="UTC" {...bind("timeZone")} />
      </div>
      <div class="columns">
        <TextField label="Start" type="datetime-local" help={IN_OWN_ZONE} {...bind("startTime")} />
        <TextField label="End" type="datetime-local" help={IN_OWN_ZONE} {...bind("endTime")} />
      </div>
      <WorkloadPicker id={picked.value} chosen={workload} error={picked.error} onPick={picked.onValue} />
      {!values.workloadId && (
        <TextField
          label="Requirements"
          placeholder="report:weekly"
          help="One a line."
          rows={2}
          code
          required
          {...bind("requiredCapabilities")}
        />
      )}
      <div class="columns">
        <TextField label="Agent" placeholder="Any that suits" {...bind("agent")} />
        <TextField label="Principal" placeholder="Your own" {...bind("principal")} />
      </div>
      <TextField label="Input" help="Optional. A JSON object for each task." rows={2} code {...bind("input")} />
      <TextField label="Description" {...bind("description")} />
      <CheckField
        label="Fire even while its last task is unfinished"
        checked={allowOverlap}
        onValue={setAllowOverlap}
      />
    </Dialog>
  );
}
