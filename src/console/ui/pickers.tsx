// Choices among the things of a catalog, which can be thousands.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { CatalogService, type Workload } from "../../gen/caproute/v1/catalog_pb.js";
import { type Read, useRead } from "../data/use-read.js";
import { SearchBox, SelectField } from "./field.js";
import { cutNote, MOST_OPTIONS } from "./long-list.js";

const { method } = CatalogService;
const TYPING = { delayMs: 200 };

interface Bound {
  readonly name?: string | undefined;
  readonly value: string;
  readonly error?: string | undefined;
  onValue(value: string): void;
}

interface Props extends Bound {
  readonly label: string;
  /** The words for choosing nothing. */
  readonly none: string;
  readonly list: Read<{ totalSize: number }>;
  readonly options: readonly (readonly [value: string, label: string])[] | undefined;
  readonly query: string;
  /** The words for the value while it is not among the options. */
  readonly chosen?: string | undefined;
  readonly help?: string | undefined;
  onQuery(query: string): void;
}

function Picker({ none, list, options, query, onQuery, chosen, help, error, ...field }: Props): JSX.Element {
  const names = new Map(options);
  if (field.value && !names.has(field.value)) names.set(field.value, chosen ?? field.value);
  const cut = cutNote(list.data?.totalSize ?? 0);
  return (
    <div class="picker">
      <SelectField
        {...field}
        options={[["", none], ...names]}
        help={cut ?? help}
        error={error ?? list.problem?.message}
      />
      {(cut || query || list.pending) && list.data && (
        <SearchBox label={`Search ${field.label.toLowerCase()}s`} value={query} onValue={onQuery} />
      )}
    </div>
  );
}

export function WorkloadPicker({ chosen, ...field }: Bound & { chosen: Workload | undefined }): JSX.Element {
  const [query, onQuery] = useState("");
  const list = useRead(method.listWorkloads, { query, pageSize: MOST_OPTIONS }, TYPING);
  return (
    <Picker
      {...{ ...field, list, query, onQuery }}
      label="Workload"
      none="None: type the requirements"
      options={list.data?.workloads.map((it) => [it.workloadId, `${it.name} (${it.requirement})`])}
      chosen={chosen?.name}
      help={chosen?.description}
    />
  );
}

export function ExecutorPicker(field: Bound): JSX.Element {
  const [query, onQuery] = useState("");
  const list = useRead(method.listExecutors, { query, pageSize: MOST_OPTIONS }, TYPING);
  const options = list.data?.executors.map(({ name, remote }) => [name, remote ? `${name} (remote)` : name] as const);
  return <Picker {...{ ...field, list, options, query, onQuery }} label="Executor" none="Anywhere" />;
}

export function WorkflowPicker(field: Bound): JSX.Element {
  const [query, onQuery] = useState("");
  const list = useRead(method.listWorkflows, { query, pageSize: MOST_OPTIONS }, TYPING);
  const options = list.data?.workflows.map(({ name }) => [name, name] as const);
  return <Picker {...{ ...field, list, options, query, onQuery }} label="Workflow" none="None" />;
}
