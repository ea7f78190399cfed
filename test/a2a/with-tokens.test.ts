import { readFileSync } from "node:fs";
import { SendMessageRequest } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { skillCapability } from "../../src/cli/imports/capabilities.js";
import { Effect } from "../../src/gen/caproute/v1/policy_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { all, gate, openPeer, startAgent } from "./peer.js";

let server: TestServer;
/** Another replica, where the database allows one. */
let other: TestServer;
beforeAll(async () => {
  server = await startTestServer(WITH_TOKENS);
  other = server.databaseUrl ? await startTestServer({ ...WITH_TOKENS, databaseUrl: server.databaseUrl }) : server;
});
afterAll(() => Promise.all([server.close(), other.close()]));

const AT_ONCE = { returnImmediately: true };
const echo = (task) => ({ got: task.input });
const { capability: _, ...BRIDGED } = skillCapability({ id: "Plan", description: "Plans" });
const textOf = ({ status }) => status.message.parts[0].text;
const gotBy = ({ artifacts }) => artifacts[0].parts[0].data.got;

async function setUp(capabilities) {
  const admin = await rootOf(server);
  await startAgent({ url: server.url, token: ADMIN_TOKEN, namespace: admin.namespace }, capabilities);
  async function caller(principal, role = Role.CALLER) {
    const { token, tokenId } = await issue(server, admin, { role, principal });
    const [peer, elsewhere] = await Promise.all([server, other].map(({ url }) => openPeer(url, token)));
    return { ...peer, elsewhere, token, tokenId };
  }
  return { admin, caller, ann: await caller("user:ann") };
}

test("skills are only on the authenticated card, and a rule hides and refuses them", async () => {
  const { admin, ann, caller } = await setUp({
    "skill:plan": [echo, BRIDGED],
    "tool:git/push": [echo, { description: "Pushes", inputSchema: { type: "object" } }],
  });
  const open = await (await fetch(`${server.url}/.well-known/agent-card.json`)).json();
  expect(open).toMatchObject({
    skills: [],
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: "Bearer" } } },
  });
  const rule = { name: "no", effect: Effect.DENY, principals: ["user:bob"], capabilities: ["tool:*"], groups: ["*"] };
  await admin.policy.putRule({ rule });
  const bob = await caller("user:bob");
  expect((await ann.card()).skills).toMatchObject([
    { id: "Plan", description: "Plans", tags: ["skill:plan"] },
    { id: "tool:git/push", inputModes: ["application/json"] },
  ]);
  expect((await bob.card()).skills.map(({ id }) => id)).toEqual(["Plan"]);

  await expect(ann.send()).rejects.toThrow('there are 2 skills; give one, such as "Plan", "tool:git/push"');
  expect((await bob.send()).status.state).toBe("TASK_STATE_COMPLETED");
  await expect(bob.send({ metadata: { skill: "tool:git/push" } })).rejects.toMatchObject({ envelopeCode: -32602 });
  const refused = await bob.send({ metadata: { requiredCapabilities: ["tool:git/push"] } });
  expect(refused.status.state).toBe("TASK_STATE_REJECTED");
  expect(textOf(refused)).toContain("user:bob");
});

test("a call needs a token of the right role and namespace", async () => {
  const { ann, caller } = await setUp({ "skill:a": [echo] });
  const refusal = (reason) => ({ envelopeCode: -32000, data: [{ domain: "caproute", reason }] });
  await expect((await openPeer(server.url)).card()).rejects.toMatchObject(refusal("TOKEN_MISSING"));
  await expect((await caller("user:v", Role.VIEWER)).send()).rejects.toMatchObject(refusal("ROLE_NOT_ALLOWED"));
  await expect(ann.get("x", "default")).rejects.toMatchObject(refusal("NAMESPACE_NOT_ALLOWED"));
  const bare = await fetch(`${server.url}/a2a`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: "{}",
  });
  expect([bare.status, bare.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
});

test("a message becomes the input that its capability takes", async () => {
  const { ann } = await setUp({
    "skill:own": [echo],
    "skill:plan": [echo, BRIDGED],
    "tool:add": [echo, { inputSchema: { type: "object" } }],
    "skill:un*": [echo, {}],
  });
  const inputFor = async (skill, parts, more = {}) =>
    gotBy(await ann.send({ contextId: "c", parts, metadata: { skill, ...more } }));
  const [text, data] = [{ text: "hi" }, { data: { a: 1 } }];
  expect(await inputFor("own", [text])).toEqual({ text: "hi" });
  expect(await inputFor("undescribed", [text])).toEqual({ text: "hi" });
  expect(await inputFor("Plan", [text])).toEqual({ text: "hi", contextId: "c" });
  expect(await inputFor("Plan", [data])).toMatchObject({
    contextId: "c",
    message: { role: "ROLE_USER", parts: [data] },
  });
  expect(await inputFor("tool:add", [data])).toEqual({ a: 1 });
  expect((await inputFor("own", [text], { tone: "dry" })).message.metadata).toEqual({ tone: "dry" });
  await expect(inputFor("tool:add", [data, data])).rejects.toMatchObject({ name: "ContentTypeNotSupportedError" });
  await expect(inputFor("nope", [text])).rejects.toThrow(/"nope" is not on this caller's card: .*skill:nope/);
});

test("a retry on any replica is one task, which no other caller can see or touch", async () => {
  let runs = 0;
  const { admin, ann, caller } = await setUp({ "skill:a": [() => ({ text: `run ${++runs}` })] });
  const [first, again] = await Promise.all([ann.send({ messageId: "m" }), ann.elsewhere.send({ messageId: "m" })]);
  expect([again, await ann.send({ messageId: "m" }), await ann.elsewhere.get(first.id)]).toEqual([first, first, first]);
  expect(first.artifacts).toEqual([{ artifactId: "output", parts: [{ text: "run 1" }] }]);
  const { task } = await admin.tasks.getTask({ taskId: first.id });
  expect(task.route).toMatchObject({ principal: "user:ann", affinityKey: first.contextId });
  await expect(ann.send({ messageId: "m", parts: [{ text: "other" }] })).rejects.toThrow("use a new id");

  const bob = await caller("user:bob");
  const { id } = first;
  for (const call of [
    () => bob.get(id),
    () => bob.cancel(id),
    () => all(bob.subscribe(id)),
    () => bob.send({ taskId: id }),
  ])
    await expect(call()).rejects.toMatchObject({ name: "TaskNotFoundError" });
  const own = await bob.send({ messageId: "m" });
  expect(own.contextId).not.toBe(first.contextId);
  expect((await bob.list()).tasks.map((each) => each.id)).toEqual([own.id]);
  await expect(ann.cancel(id)).rejects.toMatchObject({ name: "TaskNotCancelableError" });
  await expect(all(ann.subscribe(id))).rejects.toMatchObject({ name: "UnsupportedOperationError" });
});

test("updates stream as they come, and a subscriber on another replica gets them all", async () => {
  const { open, opened } = gate();
  const piece = (text) => ({ artifactId: "plan", parts: [{ text }] });
  const notes = { artifactId: "notes", parts: [{ url: "https://example.com/n" }] };
  const message = { messageId: "s", taskId: "theirs", contextId: "theirs", parts: [{ text: "thinking" }] };
  async function plan(task) {
    await task.emit({ text: "thinking", status: { state: "TASK_STATE_COMPLETED", message } });
    await task.emit({ text: "a", artifact: piece("a"), append: false, lastChunk: false });
    await opened;
    await task.emit({ text: "b", artifact: piece("b"), append: true, lastChunk: true });
    return { text: "ab", artifacts: [piece("ab"), notes], contextId: "theirs", taskId: "theirs" };
  }
  const { ann } = await setUp({ "skill:plan": [plan, BRIDGED] });
  const stream = ann.stream({ contextId: "c" });
  const next = async () => (await stream.next()).value;
  const ids = { taskId: (await next()).task.id, contextId: "c" };
  const early = [await next(), await next()];
  const subscription = ann.elsewhere.subscribe(ids.taskId);
  expect((await subscription.next()).value.task.status.state).toBe("TASK_STATE_WORKING");
  open();
  const updates = [...early, ...(await all(stream))];
  expect(updates).toMatchObject([
    { statusUpdate: { ...ids, status: { state: "TASK_STATE_WORKING", message: { ...message, ...ids } } } },
    { artifactUpdate: { ...ids, artifact: piece("a") } },
    { artifactUpdate: { artifact: piece("b"), append: true, lastChunk: true } },
    { artifactUpdate: { artifact: notes, lastChunk: true } },
    { statusUpdate: { ...ids, status: { state: "TASK_STATE_COMPLETED" } } },
  ]);
  expect(await all(subscription)).toEqual(updates);
  expect((await ann.get(ids.taskId)).artifacts).toEqual([piece("ab"), notes]);
});

test("a task waits for a quota and says so, and a cancel reaches its agent", async () => {
  const [started, aborted] = [gate(), gate()];
  function work({ input, signal }) {
    if (input.text !== "hold") throw new Error("it broke");
    started.open();
    signal.addEventListener("abort", aborted.open);
    return aborted.opened;
  }
  const { admin, ann } = await setUp({ "skill:a": [work] });
  await admin.policy.putQuota({ quota: { name: "one-at-once", limit: 1 } });
  const held = await ann.send({ parts: [{ text: "hold" }] }, AT_ONCE);
  const stream = ann.stream();
  const { task: waiting } = (await stream.next()).value;
  expect([waiting.status.state, textOf(waiting)]).toEqual([
    "TASK_STATE_SUBMITTED",
    expect.stringContaining("one-at-once"),
  ]);
  await started.opened;
  expect((await ann.elsewhere.cancel(held.id)).status.state).toBe("TASK_STATE_CANCELED");
  await aborted.opened;
  const updates = (await all(stream)).map(({ statusUpdate }) => statusUpdate);
  expect(updates.map(({ status }) => status.state)).toEqual(["TASK_STATE_WORKING", "TASK_STATE_FAILED"]);
  expect(textOf(updates[1])).toContain("it broke");
});

test("a revoked token's stream ends with the reason, and its task goes on", async () => {
  const { open, opened } = gate();
  const { admin, ann } = await setUp({ "skill:a": [() => opened] });
  const stream = ann.stream();
  const { task } = (await stream.next()).value;
  await admin.tokens.revokeToken({ tokenId: ann.tokenId });
  await expect(all(stream)).rejects.toThrow("TOKEN_REVOKED");
  open();
  expect((await admin.tasks.getTask({ taskId: task.id, maxWait: { seconds: 10n } })).task.error).toBe("");
});

test("questions and their replies keep one task id, on any replica", async () => {
  const inputs = [];
  function ask({ input }) {
    if (inputs.push(input) === 3) return { text: "booked", artifacts: [] };
    return { state: "input-required", text: `question ${inputs.length}`, artifacts: [], contextId: "C", taskId: "T" };
  }
  const { admin, ann } = await setUp({ "skill:plan": [ask, BRIDGED] });
  const asked = await ann.send();
  const { id, contextId } = asked;
  expect([asked.status.state, textOf(asked)]).toEqual(["TASK_STATE_INPUT_REQUIRED", "question 1"]);
  const root = await openPeer(`${server.url}/a2a/${admin.namespace}/`, ADMIN_TOKEN);
  await expect(root.send({ taskId: id })).rejects.toThrow("only from the caller that started it");
  await expect(ann.send({ taskId: id, contextId: "wrong" })).rejects.toThrow("message.contextId");

  const answer = { taskId: id, messageId: "r", parts: [{ text: "Oslo" }] };
  const second = await ann.elsewhere.send(answer);
  expect([second.id, second.contextId, textOf(second)]).toEqual([id, contextId, "question 2"]);
  expect(await ann.send(answer)).toEqual(second);
  expect((await ann.list({ status: 6 })).tasks.map((task) => task.id)).toEqual([id]);
  expect((await all(ann.stream({ taskId: id }))).at(-1).statusUpdate.taskId).toBe(id);
  expect(inputs.slice(1)).toEqual(["Oslo", "hello"].map((text) => ({ text, contextId: "C", taskId: "T" })));
  expect(await ann.get(id)).toMatchObject({ id, artifacts: [{ parts: [{ text: "booked" }] }] });
  await expect(ann.send({ taskId: id })).rejects.toMatchObject({ name: "UnsupportedOperationError" });
});

test("a list is paged, and filtered by context", async () => {
  const { ann } = await setUp({ "skill:a": [echo] });
  const ids = [];
  for (const contextId of ["x", "y", "x"]) ids.unshift((await ann.send({ contextId })).id);
  const first = await ann.list({ contextId: "x", pageSize: 1, includeArtifacts: true });
  const second = await ann.list({ contextId: "x", pageToken: first.nextPageToken });
  expect([...first.tasks, ...second.tasks].map(({ id, artifacts }) => [id, artifacts.length])).toEqual([
    [ids[0], 1],
    [ids[2], 0],
  ]);
  expect((await ann.list({ statusTimestampAfter: "2999-01-01T00:00:00Z" })).tasks).toEqual([]);
});

test("the manual's client runs as written", async () => {
  const { ann } = await setUp({ "skill:summarise": [({ input }) => ({ text: `${input.text}: long` })] });
  const [, code] = /```js\n([\s\S]*?)```/.exec(readFileSync("docs/reference/protocols.md", "utf8"));
  const script = code.replace(/^import .*/gm, "").replace("http://127.0.0.1:8080", server.url);
  const printed = [];
  const scope = {
    SendMessageRequest,
    ClientFactory,
    process: { env: { CAPROUTE_TOKEN: ann.token } },
    console: { log: (payload) => printed.push(payload) },
  };
  await new Function(...Object.keys(scope), `return (async () => { ${script} })()`)(...Object.values(scope));
  expect(JSON.stringify(printed)).toContain("War and Peace: long");
});
