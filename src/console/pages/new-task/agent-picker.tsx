import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Option, SearchBox, SelectField } from "../../ui/field.js";
import { cutNote, MOST_OPTIONS } from "../../ui/long-list.js";
import type { Resolution } from "./use-resolution.js";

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
