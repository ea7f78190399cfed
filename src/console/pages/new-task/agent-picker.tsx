import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Workload } from "../../../gen/caproute/v1/catalog_pb.js";
import { useSession } from "../../data/session.js";
import { useQuery } from "../../data/use-query.js";
import { type Option, SearchBox, SelectField } from "../../ui/field.js";
import type { Resolution } from "./use-resolution.js";

/** A longer list is cut here, and gets a search box. */
const MOST_OPTIONS = 100;

function cutNote(matches: number): string | undefined {
  if (matches <= MOST_OPTIONS) return undefined;
  return `The first ${MOST_OPTIONS} of ${matches.toLocaleString("en")}. Search for the others.`;
}

interface WorkloadProps {
  readonly id: string;
  readonly chosen: Workload | undefined;
  readonly error: string | undefined;
  onPick(id: string): void;
}

export function WorkloadPicker({ id, chosen, error, onPick }: WorkloadProps): JSX.Element {
  const { api } = useSession();
  const [query, setQuery] = useState("");
  const list = useQuery((call) => api.catalog.listWorkloads({ query, pageSize: MOST_OPTIONS }, call), [query], {
    delayMs: 200,
  });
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

interface AgentProps {
  readonly resolution: Resolution;
  /** The agent that the workflow is locked to, if it is. */
  readonly lockedAgent: string;
}

export function AgentPicker({ resolution, lockedAgent }: AgentProps): JSX.Element {
  const [search, setSearch] = useState("");
  const { agent, pending, data } = resolution;
  const compatible = data?.compatibleAgents ?? [];
  const searchable = compatible.length > MOST_OPTIONS && !lockedAgent;
  const matches = searchable ? compatible.filter((name) => name.includes(search.trim().toLowerCase())) : compatible;
  const offered = lockedAgent ? [lockedAgent] : [...new Set([...matches.slice(0, MOST_OPTIONS), agent])];
  const options: Option[] =
    lockedAgent || (agent && data) ? offered : [["", pending ? "Checking…" : "No compatible agent"]];
  const note = matches.length === 0 && searchable ? "No compatible agent has that name." : cutNote(matches.length);
  return (
    <>
      {searchable && <SearchBox label="Search compatible agents" value={search} onValue={setSearch} />}
      <SelectField
        label="Agent"
        value={lockedAgent || (data ? agent : "")}
        options={options}
        onValue={resolution.pick}
        disabled={Boolean(lockedAgent) || compatible.length === 0}
        help={lockedAgent ? "The workflow decides the agent." : (note ?? "Only compatible agents are offered.")}
      />
    </>
  );
}
