import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import { type Option, SearchBox, SelectField } from "../../ui/field.js";
import { MOST_OPTIONS } from "../../ui/long-list.js";
import type { Resolution } from "./use-resolution.js";

interface AgentProps {
  readonly resolution: Resolution;
  /** The agent that the workflow is locked to, if it is. */
  readonly lockedAgent: string;
  onPick(agent: string): void;
}

const ANY: Option = ["", "Any suitable agent"];

function helpOf({ agent, data, search }: Resolution): string {
  if (data?.nextPageToken) return `The first ${MOST_OPTIONS} compatible agents are offered. Search for the others.`;
  if (search && data?.compatibleAgents.length === 0) return "No compatible agent has that name.";
  return agent ? "The task waits for this group, even while another is idle." : "The best one that is free takes it.";
}

export function AgentPicker({ resolution, lockedAgent, onPick }: AgentProps): JSX.Element {
  const { agent, data, pending, search, setSearch, record } = resolution;
  const offered = new Set([...(data?.compatibleAgents ?? []), agent].filter(Boolean));
  function pick(name: string): void {
    onPick(name);
    if (name) record(name);
  }
  // While the answer to an emptied search is pending, the box must not go from under the typing.
  const wasSearchable = useRef(false);
  wasSearchable.current = Boolean(search || data?.nextPageToken) || (pending && wasSearchable.current);
  return (
    <div class="picker">
      <SelectField
        label="Agent"
        name="agent"
        value={lockedAgent || agent}
        options={lockedAgent ? [lockedAgent] : [ANY, ...offered]}
        onValue={pick}
        disabled={Boolean(lockedAgent)}
        help={lockedAgent ? "The workflow decides the agent." : helpOf(resolution)}
      />
      {wasSearchable.current && !lockedAgent && (
        <SearchBox label="Search compatible agents" value={search} onValue={setSearch} />
      )}
    </div>
  );
}
