import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { CatalogService, type Workload } from "../../gen/caproute/v1/catalog_pb.js";
import { useRead } from "../data/use-read.js";
import { SearchBox, SelectField } from "./field.js";
import { cutNote, MOST_OPTIONS } from "./long-list.js";

interface WorkloadProps {
  readonly id: string;
  readonly chosen: Workload | undefined;
  readonly error: string | undefined;
  onPick(id: string): void;
}

export function WorkloadPicker({ id, chosen, error, onPick }: WorkloadProps): JSX.Element {
  const [query, setQuery] = useState("");
  const list = useRead(CatalogService.method.listWorkloads, { query, pageSize: MOST_OPTIONS }, { delayMs: 200 });
  const names = new Map(list.data?.workloads.map((it) => [it.workloadId, `${it.name} (${it.requirement})`]));
  if (id && !names.has(id)) names.set(id, chosen?.name ?? id);
  const cut = cutNote(list.data?.totalSize ?? 0);
  return (
    <>
      {(cut || query || list.pending) && list.data && (
        <SearchBox label="Search workloads" value={query} onValue={setQuery} />
      )}
      <SelectField
        label="Workload"
        value={id}
        options={[["", "None: type the requirements"], ...names]}
        onValue={onPick}
        help={cut ?? chosen?.description}
        error={error ?? list.problem?.message}
      />
    </>
  );
}
