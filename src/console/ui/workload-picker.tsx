import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Workload } from "../../gen/caproute/v1/catalog_pb.js";
import { readPages } from "../../sdk/pages.js";
import { useSession } from "../data/session.js";
import { useQuery } from "../data/use-query.js";
import { SearchBox, SelectField } from "./field.js";
import { cutNote, MOST_OPTIONS } from "./long-list.js";

interface WorkloadProps {
  readonly id: string;
  readonly chosen: Workload | undefined;
  readonly error: string | undefined;
  onPick(id: string): void;
}

export function WorkloadPicker({ id, chosen, error, onPick }: WorkloadProps): JSX.Element {
  const { api } = useSession();
  const [query, setQuery] = useState("");
  const list = useQuery(
    (call) =>
      readPages(
        (paging) => api.catalog.listWorkloads({ query, ...paging }, call),
        (page) => page.workloads,
        MOST_OPTIONS,
      ),
    [query],
    { delayMs: 200 },
  );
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
