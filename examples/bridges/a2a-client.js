// A stock A2A client. It sends text, or a JSON object as data, to one skill, and prints the answer as it streams.
// [TOKEN=…] node a2a-client.js URL SKILL TEXT_OR_JSON
import { randomUUID } from "node:crypto";
import { SendMessageRequest, TaskState } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";

const [url, skill, text = ""] = process.argv.slice(2);
const serviceParameters = process.env.TOKEN ? { authorization: `Bearer ${process.env.TOKEN}` } : {};
const parts = [text.startsWith("{") ? { data: JSON.parse(text) } : { text }];
const request = SendMessageRequest.fromJSON({
  message: { messageId: randomUUID(), role: "ROLE_USER", parts, metadata: { skill } },
});
const textOf = (holder) => holder.parts.map(({ content }) => (content?.$case === "text" ? content.value : "")).join("");

try {
  const client = await new ClientFactory().createFromUrl(url);
  for await (const { payload } of client.sendMessageStream(request, { serviceParameters })) {
    const { status, artifact, artifacts = artifact ? [artifact] : [] } = payload.value;
    for (const holder of payload.$case === "message" ? [payload.value] : artifacts)
      console.log(textOf(holder).trimEnd());
    if (status?.message) console.log(`[${textOf(status.message)}]`);
    if ([TaskState.TASK_STATE_FAILED, TaskState.TASK_STATE_REJECTED].includes(status?.state)) process.exitCode = 1;
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
