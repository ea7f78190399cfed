import { abridged, type Difference } from "./difference.js";
import type { AgentRow, Detail } from "./rows/agents.js";

type Details = AgentRow["details"];

function lengthOf({ capability, description, inputSchema, originalName }: Detail): number {
  return capability.length + description.length + inputSchema.length + originalName.length;
}

export function lengthOfAll(details: Details | undefined): number {
  return details ? details.reduce((sum, detail) => sum + lengthOf(detail), 0) : 0;
}

/** With none stated, the stored ones stay for the patterns that do. It is `stored` itself if nothing changes. */
export function detailsAfter(
  stored: Details,
  stated: readonly Detail[] | undefined,
  patterns: readonly string[],
): Details {
  if (!stored) return stated?.length ? stated : null;
  const declared = new Set(patterns);
  const details = stated ?? stored.filter(({ capability }) => declared.has(capability));
  if (details.length === stored.length && details.every(({ digest }, at) => digest === stored[at]?.digest))
    return stored;
  return details.length > 0 ? details : null;
}

/** Adds one line that names the details which came (+), changed (~) and went (-). Their text is too long to show. */
export function withDetailChanges(
  difference: Difference,
  before: AgentRow | null | undefined,
  after: AgentRow | null,
): Difference {
  if (!after || before?.details === after.details) return difference;
  const had = new Map(before?.details?.map(({ capability, digest }) => [capability, digest]));
  const changes: string[] = [];
  for (const { capability, digest } of after.details ?? []) {
    if (had.get(capability) !== digest) changes.push(`${had.has(capability) ? "~" : "+"}${capability}`);
    had.delete(capability);
  }
  for (const capability of had.keys()) changes.push(`-${capability}`);
  if (changes.length === 0) return difference;
  return {
    action: before ? "UPDATED" : "CREATED",
    details: [...difference.details, `capability_details: ${abridged(changes)}`],
  };
}
