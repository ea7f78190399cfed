import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { canonical } from "../../../core/capability/normalise.js";
import { Flow, type Workload } from "../../../gen/caproute/v1/catalog_pb.js";
import { useSession } from "../../data/session.js";
import { useAction } from "../../data/use-action.js";
import { Dialog } from "../../ui/dialog.js";
import { SelectField, TextField } from "../../ui/field.js";
import { Notice } from "../../ui/loaded.js";
import { wordsOf } from "../../ui/marks.js";
import type { EditorProps } from "../../ui/saved.js";
import { useFreeSlug } from "./use-free-slug.js";

const FLOWS = [Flow.REPORT, Flow.JOB, Flow.ACTION].map((flow) => [String(flow), wordsOf(Flow[flow])] as const);

export function WorkloadDialog({
  workload: before,
  onSaved,
  onClose,
}: EditorProps & { workload: Workload | undefined }): JSX.Element {
  const { api } = useSession();
  const action = useAction();
  const [flow, setFlow] = useState(before?.flow ?? Flow.REPORT);
  const [name, setName] = useState(before?.name ?? "");
  const [description, setDescription] = useState(before?.description ?? "");
  const [typedSlug, setTypedSlug] = useState(before?.slug);
  const hasSlug = flow !== Flow.ACTION;
  const free = useFreeSlug(flow, before ? "" : name);
  // What the dialog promises is what it sends, so a clash that comes later is refused and not saved under another slug.
  const slug = typedSlug || (free.checked ? free.slug : "");
  const requirement = `${wordsOf(Flow[flow])}:${(hasSlug ? slug : canonical(name)) || "…"}`;
  const errorAt = (field: string): string | undefined =>
    action.problem?.field === `workload.${field}` ? action.problem.message.replace(/^workload\./, "The ") : undefined;
  const declared = (
    <>
      Agents declare <code>{requirement}</code> to take this work.
    </>
  );
  async function write(): Promise<void> {
    const { workloadId, etag } = before ?? {};
    const workload = { workloadId, etag, flow, name, description, slug: hasSlug ? slug : "" };
    onSaved(await api.catalog[before ? "updateWorkload" : "createWorkload"]({ workload }));
  }
  return (
    <Dialog
      title={before ? "Edit workload" : "New workload"}
      submit={{ label: before ? "Save" : "Create", action, write }}
      problemShown={Boolean(errorAt("name") ?? (hasSlug && errorAt("slug")))}
      onClose={onClose}
    >
      <SelectField
        label="Flow"
        options={FLOWS}
        value={String(flow)}
        disabled={Boolean(before)}
        onValue={(value) => setFlow(Number(value))}
      />
      <TextField
        label="Name"
        required
        value={name}
        onValue={setName}
        error={errorAt("name")}
        help={!hasSlug && declared}
      />
      {hasSlug && (
        <TextField
          label="Slug"
          code
          required={Boolean(before)}
          value={typedSlug ?? free.slug}
          onValue={setTypedSlug}
          error={errorAt("slug")}
          help={<>{declared} It stays the same when the name changes later.</>}
        />
      )}
      {before && requirement !== before.requirement && (
        <Notice tone="warn">
          Agents that declare only <code>{before.requirement}</code> will no longer take it.
        </Notice>
      )}
      <TextField label="Description" rows={2} value={description} onValue={setDescription} />
    </Dialog>
  );
}
