import { fileURLToPath } from "node:url";
import { createAgent } from "caproute/agent";

const agent = createAgent({ manifest: fileURLToPath(new URL("triage.yaml", import.meta.url)), version: "1.0.0" });

agent.capability("action:triage", async (task) => {
  const { title } = task.input;
  // This agent has no search of its own. It names what it needs, and the router finds who has it.
  const { matches } = await task.delegate("tool:search", { query: title });
  const original = matches.find(({ score }) => score >= Number(process.env.DUPLICATE_THRESHOLD));
  const label = /\b(crash|error|fail)/i.test(title) ? "bug" : "question";
  const verdict = { label, duplicateOf: original?.id ?? null };
  // Nothing here depends on the reply, so it may outlive this task.
  await task.handOff("job:draft-reply", { title, ...verdict });
  return verdict;
});

await agent.start();
console.log("ready");
