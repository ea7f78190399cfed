import { create } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { type Schedule, ScheduleSchema, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { useReads } from "../../data/use-read.js";
import { useWorkload } from "../../data/use-workload.js";
import { CheckField, TextField } from "../../ui/field.js";
import { JsonField, jsonOf, ListField, TimeField, textOfJson, textOfTime, timeOf } from "../../ui/form/fields.js";
import { type Fields, Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import { plainWords } from "../../ui/form/words.js";
import { Notice } from "../../ui/loaded.js";
import { WorkloadPicker } from "../../ui/pickers.js";
import { RunTimes } from "./run-times.js";
import { FileNotice } from "./trigger-cells.js";
import { Part } from "./trigger-details.js";

const { method } = TriggerService;
const IN_OWN_ZONE = "Optional. In your own time zone.";

export const SCHEDULE = resource(
  method.getSchedule,
  (scheduleId) => ({ scheduleId }),
  ({ schedule }) => schedule,
);

function valuesOf(schedule: Schedule = create(ScheduleSchema)) {
  const { name, cron, workloadId, requiredCapabilities, agent, principal, description, allowOverlap } = schedule;
  return {
    ...{ name, cron, workloadId, requiredCapabilities, agent, principal, description, allowOverlap },
    timeZone: schedule.timeZone || Intl.DateTimeFormat().resolvedOptions().timeZone,
    startTime: textOfTime(schedule.startTime),
    endTime: textOfTime(schedule.endTime),
    input: Object.keys(schedule.input ?? {}).length > 0 ? textOfJson(schedule.input) : "",
  };
}

type Values = ReturnType<typeof valuesOf>;

function timingOf(values: Values, stored: Schedule | undefined) {
  // A local time can be two instants, so a bound that was left alone is not read back from its text.
  const bound = (name: "startTime" | "endTime") =>
    values[name] === textOfTime(stored?.[name]) ? stored?.[name] : timeOf(values[name]);
  return { cron: values.cron, timeZone: values.timeZone, startTime: bound("startTime"), endTime: bound("endTime") };
}

function scheduleOf(values: Values, stored: Schedule | undefined): Schedule {
  return {
    ...(stored ?? create(ScheduleSchema)),
    ...values,
    ...timingOf(values, stored),
    name: values.name.trim(),
    input: jsonOf(values.input),
    requiredCapabilities: values.workloadId ? [] : values.requiredCapabilities,
  };
}

function NextRuns({ values, stored }: Pick<Fields<Values, Schedule>, "values" | "stored">): JSX.Element {
  const { cron, timeZone, startTime, endTime } = values;
  const { data, problem, pending } = useReads(
    [method.dryRunSchedule],
    [cron, timeZone, startTime, endTime],
    cron.trim()
      ? async (api, call) => {
          const { nextTimes } = await api.triggers.dryRunSchedule({ schedule: timingOf(values, stored) }, call);
          return { times: nextTimes, timeZone };
        }
      : undefined,
    { delayMs: 200, uncached: true },
  );
  return (
    <Part title={stored?.paused ? "Next runs, once it is resumed" : "Next runs"}>
      <div class="loaded" aria-busy={pending} aria-live="polite">
        {problem ? <p class="error">{plainWords(problem)}</p> : data && <RunTimes {...data} />}
        {!problem && data?.times.length === 0 && <p class="error">None between its start and its end.</p>}
        {!problem && !data && <p class="muted">They show here as you type.</p>}
      </div>
    </Part>
  );
}

function ScheduleFields({ values, stored, bind, isNew }: Fields<Values, Schedule> & { isNew: boolean }): JSX.Element {
  const { workload } = useWorkload(values.workloadId);
  const picked = bind("workloadId");
  return (
    <>
      {stored && <FileNotice trigger={stored} />}
      {stored && !stored.namespaceOwned && (
        <Notice>
          Once edited, it belongs to the namespace, and goes on even if the tokens of {stored.creator} are revoked.
        </Notice>
      )}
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
        <TimeField label="Start" help={IN_OWN_ZONE} {...bind("startTime")} />
        <TimeField label="End" help={IN_OWN_ZONE} {...bind("endTime")} />
      </div>
      <NextRuns values={values} stored={stored} />
      <WorkloadPicker chosen={workload} {...picked} />
      {!values.workloadId && (
        <ListField
          label="Requirements"
          placeholder="report:weekly"
          help="One a line."
          byLines
          required
          {...bind("requiredCapabilities")}
        />
      )}
      <div class="columns">
        <TextField label="Agent" placeholder="Any that suits" {...bind("agent")} />
        <TextField label="Principal" placeholder={isNew ? "Your own" : ""} required={!isNew} {...bind("principal")} />
      </div>
      <JsonField label="Input" help="Optional. A JSON object for each task." {...bind("input")} />
      {isNew && <TextField label="Name" help="Optional. It never changes." {...bind("name")} />}
      <TextField label="Description" {...bind("description")} />
      <CheckField label="Fire even while its last task is unfinished" {...bind("allowOverlap")} />
    </>
  );
}

/** A new one is created, and not put, so that it runs on its creator's authority. */
export function ScheduleDialog({ name, onClose }: { name: string | undefined; onClose(): void }): JSX.Element {
  // One that is deleted meanwhile is made anew with the terms that it had.
  const last = useRef<Schedule | undefined>(undefined);
  const shared = {
    kind: "schedule",
    resource: SCHEDULE,
    name,
    valuesOf,
    onClose,
    children(fields: Fields<Values, Schedule>) {
      last.current = fields.stored ?? last.current;
      return <ScheduleFields {...fields} isNew={!name} />;
    },
  };
  return name ? (
    <Form
      {...shared}
      method={method.putSchedule}
      request={(values, { stored, etag, createOnly }) => ({
        schedule: { ...scheduleOf(values, stored ?? last.current), etag },
        createOnly,
      })}
    />
  ) : (
    <Form
      {...shared}
      submit="Create"
      method={method.createSchedule}
      request={(values, { requestId }) => ({ schedule: scheduleOf(values, undefined), requestId })}
    />
  );
}
