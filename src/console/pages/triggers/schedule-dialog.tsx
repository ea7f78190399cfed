import type { JsonObject } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useSession } from "../../data/session.js";
import { linesOf, useForm } from "../../data/use-form.js";
import { Dialog } from "../../ui/dialog.js";
import { CheckField, TextField } from "../../ui/field.js";
import type { EditorProps } from "../../ui/saved.js";

function inputOf(text: string): JsonObject {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}");
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as JsonObject;
  } catch (error) {
    throw new Error(`The input is not JSON: ${String(error)}`);
  }
  throw new Error("The input must be a JSON object.");
}

export function ScheduleDialog({ onSaved, onClose }: EditorProps): JSX.Element {
  const { api } = useSession();
  const { values, bind, action, problemShown } = useForm({
    cron: "",
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    requiredCapabilities: "",
    agent: "",
    principal: "",
    input: "",
    description: "",
  });
  const [allowOverlap, setAllowOverlap] = useState(false);
  async function write(): Promise<void> {
    const schedule = {
      ...values,
      allowOverlap,
      requiredCapabilities: linesOf(values.requiredCapabilities),
      input: inputOf(values.input),
    };
    onSaved(await api.triggers.createSchedule({ schedule }));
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
          help="Minute, hour, day, month, weekday."
          code
          required
          {...bind("cron")}
        />
        <TextField label="Time zone" placeholder="UTC" {...bind("timeZone")} />
      </div>
      <TextField
        label="Requirements"
        placeholder="report:weekly"
        help="One a line."
        rows={2}
        code
        required
        {...bind("requiredCapabilities")}
      />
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
