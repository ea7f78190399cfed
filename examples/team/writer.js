import { createAgent } from "caproute/agent";

const agent = createAgent({ group: "writer", version: "1.0.0" });

agent.capability("job:draft-reply", async ({ input: { title, label, duplicateOf } }) => {
  const status = duplicateOf ? `We already track this ${label} as ${duplicateOf}.` : `We filed it as a new ${label}.`;
  return { reply: `Thank you for "${title}". ${status}` };
});

await agent.start();
console.log("ready");
