export const AGENT_COUNT = 10_000;
export const PATTERNS_PER_AGENT = 8;
export const CALLERS = 128;
export const SLOTS_PER_AGENT = 4;
export const HISTORY_ROWS = 200_000;
export const NAMESPACE = "bench";

export const TEAMS = 500;

/** Agents differ in their patterns, so that the index cannot merge them into a few entries. */
export function patternsOf(agent: number): string[] {
  const team = agent % TEAMS;
  return [
    `action:team-${team}-*`,
    `action:review-${agent % 97}`,
    `report:daily-${agent % 211}-*`,
    `report:*-region-${agent % 53}`,
    `job:shard-${agent % 1009}`,
    `tool:service-${team}/*`,
    `tool:shared/operation-${agent % 307}`,
    `skill:own-${agent}`,
  ];
}

/** 2,000 requests, met by exact, prefix and inner-wildcard patterns, each by 9 to 189 agents. */
export function requirementSets(): string[][] {
  return Array.from({ length: TEAMS }, (_, team) => [
    [`action:team-${team}-triage`],
    [`job:shard-${team}`],
    [`report:sales-${team}-region-${team % 53}`],
    [`action:team-${team}-deploy`, `tool:service-${team}/restart`],
  ]).flat();
}
