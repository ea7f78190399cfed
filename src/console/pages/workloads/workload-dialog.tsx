import { create } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { canonical } from "../../../core/capability/normalise.js";
import { slugOf } from "../../../core/slug.js";
import { CatalogService, Flow, type Workload } from "../../../gen/caproute/v1/catalog_pb.js";
import { readPages } from "../../../sdk/pages.js";
import type { Api } from "../../data/api.js";
import { SelectField, TextField } from "../../ui/field.js";
import { type Fields, Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import { Notice } from "../../ui/loaded.js";
import { wordsOf } from "../../ui/marks.js";
import { useFreeSlug } from "./use-free-slug.js";

type Values = Readonly<Record<"flow" | "name" | "slug" | "description", string>>;

export const FLOWS = ["REPORT", "JOB", "ACTION"].map((flow) => [flow, wordsOf(flow)] as const);

const WORKLOAD = resource(
  CatalogService.method.getWorkload,
  (workloadId) => ({ workloadId }),
  ({ workload }) => workload,
);

const flowOf = ({ flow }: Values): Flow => Flow[flow as keyof typeof Flow];
const slugIn = ({ flow, slug }: Values): string => (flow === "ACTION" ? "" : slug.trim());
const requirementOf = (values: Values): string =>
  `${wordsOf(values.flow)}:${(values.flow === "ACTION" ? canonical(values.name) : slugIn(values)) || "…"}`;

/** A new workload has no id to be read by, but its requirement is its own. */
async function isSaved(api: Api, values: Values): Promise<boolean> {
  const query = requirementOf(values);
  const { workloads } = await readPages(
    (paging) => api.catalog.listWorkloads({ query, ...paging }),
    (page) => page.workloads,
  );
  const found = workloads.find(({ requirement }) => requirement === query);
  return found?.name === values.name.trim().normalize("NFC") && (found.description ?? "") === values.description;
}

function WorkloadFields({ values, stored, bind, set }: Fields<Values, Workload>): JSX.Element {
  const hasSlug = values.flow !== "ACTION";
  const [follows, setFollows] = useState(!stored && values.slug === "");
  // It is looked up once for each name. Later the slug may be taken by this very form, in a save whose answer was lost.
  const [isUnchecked, setUnchecked] = useState(follows);
  const free = useFreeSlug(flowOf(values), isUnchecked && hasSlug ? values.name : "");
  useEffect(() => {
    if (!isUnchecked || free === undefined) return;
    setUnchecked(false);
    set({ slug: free });
  }, [free, isUnchecked]);
  function rename(some: Partial<Values>): void {
    set(follows ? { ...some, slug: slugOf(some.name ?? values.name) ?? "" } : some);
    setUnchecked(follows);
  }
  function typeSlug(slug: string): void {
    set({ slug });
    setFollows(false);
    setUnchecked(false);
  }
  const requirement = requirementOf(values);
  const declared = (
    <>
      Agents declare <code>{requirement}</code> to take this work.
    </>
  );
  return (
    <>
      <SelectField
        label="Flow"
        options={FLOWS}
        disabled={Boolean(stored)}
        {...bind("flow")}
        onValue={(flow) => rename({ flow })}
      />
      <TextField
        label="Name"
        required
        help={!hasSlug && declared}
        {...bind("name")}
        onValue={(name) => rename({ name })}
      />
      {hasSlug && (
        <TextField
          label="Slug"
          code
          required
          help={<>{declared} It stays the same when the name changes later.</>}
          {...bind("slug")}
          onValue={typeSlug}
        />
      )}
      {stored && requirement !== stored.requirement && (
        <Notice tone="warn">
          Agents that declare only <code>{stored.requirement}</code> will no longer take it.
        </Notice>
      )}
      <TextField label="Description" rows={2} {...bind("description")} />
    </>
  );
}

export function WorkloadDialog({ id, onClose }: { id: string | undefined; onClose(): void }): JSX.Element {
  const { createWorkload, updateWorkload } = CatalogService.method;
  return (
    <Form
      kind="workload"
      resource={WORKLOAD}
      name={id}
      title={id ? "Edit workload" : "New workload"}
      submit={id ? "Save" : "Create"}
      valuesOf={(workload): Values => ({
        flow: Flow[workload?.flow ?? Flow.REPORT],
        name: workload?.name ?? "",
        slug: workload?.slug ?? "",
        description: workload?.description ?? "",
      })}
      method={(id ? updateWorkload : createWorkload) as typeof updateWorkload}
      request={(values, { etag }) => ({
        workload: { ...values, workloadId: id, etag, flow: flowOf(values), slug: slugIn(values) },
      })}
      recognise={async (api, _, values) => ((await isSaved(api, values)) ? create(updateWorkload.output) : undefined)}
      onClose={onClose}
    >
      {(fields) => <WorkloadFields {...fields} />}
    </Form>
  );
}
