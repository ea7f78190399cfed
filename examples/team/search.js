import { createAgent } from "caproute/agent";

const TICKETS = [
  { id: "T-101", title: "Login page is slow on Mondays" },
  { id: "T-102", title: "CSV export crashes on an empty table" },
  { id: "T-103", title: "How do I export a report as PDF?" },
];

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

function similarity(first, second) {
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared / (first.size + second.size - shared);
}

const agent = createAgent({ group: "search", version: "1.0.0", capacity: 4 });

agent.capability("tool:search", async ({ input }) => {
  const query = wordsOf(input.query);
  const scored = TICKETS.map((ticket) => ({ ...ticket, score: similarity(query, wordsOf(ticket.title)) }));
  return { matches: scored.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score) };
});

await agent.start();
console.log("ready");
