/** A CSV of agents with 8 capabilities and a description each. */
export function legacyAgentsCsv(count: number): string {
  const rows = Array.from({ length: count }, (_row, at) => {
    const list = Array.from({ length: 8 }, (_entry, nth) => `process-queue-${(at * 7 + nth * 13) % 500}`);
    return `agent-${at},"${list}",${at % 10 ? "t" : "f"},"Sorts, tags and answers the tickets of support team ${at}."`;
  });
  return ["name,capabilities,enabled,description", ...rows, ""].join("\n");
}
