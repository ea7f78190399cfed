import { Code } from "@connectrpc/connect";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { runCli } from "../support/process.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { ADMIN_TOKEN, issue, rootOf, WITH_TOKENS } from "./tokens-support.js";

const [ISSUER, OTHER] = ["http://127.0.0.1:1/a", "http://127.0.0.1:1/b"];
const STAFF = {
  name: "staff",
  issuer: ISSUER,
  claims: { groups: "Staff" },
  role: Role.CALLER,
  principal: "user:{sub}",
};

let server: TestServer;
beforeAll(async () => {
  const issuers = [ISSUER, OTHER].map((url) => ({ url, audience: "caproute" }));
  server = await startTestServer({ ...WITH_TOKENS, issuers, limits: { bindingsPerNamespace: 3 } });
});
afterAll(() => server.close());

const refusal = (code: Code, text: string) => ({ code, rawMessage: expect.stringContaining(text) });

test("a binding is put, read, watched, recorded and deleted, with etags", async () => {
  const { tokens, audit } = await rootOf(server);
  const { cursor } = await tokens.listBindings({});
  const { binding, warnings } = await tokens.putBinding({ binding: STAFF, createOnly: true });
  expect({ binding, warnings }).toMatchObject({ binding: STAFF, warnings: [] });
  expect((await tokens.getBinding({ bindingName: "Staff" })).binding).toEqual(binding);
  const again = tokens.putBinding({ binding: STAFF, createOnly: true });
  await expect(again).rejects.toMatchObject({ code: Code.AlreadyExists });
  await tokens.putBinding({ binding: { ...STAFF, claims: { groups: "staff" }, etag: binding?.etag } });
  const stale = tokens.deleteBinding({ bindingName: "staff", etag: binding?.etag });
  await expect(stale).rejects.toMatchObject({ code: Code.Aborted });
  await tokens.deleteBinding({ bindingName: "staff" });
  await expect(tokens.getBinding({ bindingName: "staff" })).rejects.toMatchObject({ code: Code.NotFound });

  const actions: ChangeAction[] = [];
  const stop = new AbortController();
  for await (const { changes } of audit.watch({ after: cursor, kinds: ["binding"] }, { signal: stop.signal }))
    if (actions.push(...changes.map(({ action }) => action)) === 3) break;
  stop.abort();
  expect(actions).toEqual([ChangeAction.CREATED, ChangeAction.UPDATED, ChangeAction.DELETED]);
  const details = async () => (await audit.listDecisions({})).decisions.flatMap(({ change }) => change?.details ?? []);
  await expect.poll(details).toContain("claims: +groups=staff -groups=Staff");
});

test("a binding that is unsafe or unclear is refused, with the cause", async () => {
  const { tokens } = await rootOf(server);
  const faults: [object, string][] = [
    [{ claims: {} }, "binding.claims would match every JWT"],
    [{ claims: { sub: "**", iss: ISSUER } }, "binding.claims would match every JWT"],
    [{ claims: { sub: "" } }, "has no pattern"],
    [{ claims: { sub: "ana\u200b" } }, "zero-width space"],
    [{ issuer: "login.example.com" }, "binding.issuer"],
    [{ role: Role.UNSPECIFIED }, "binding.role"],
    [{ principal: "Token:{sub}" }, "reserved"],
    [{ principal: "agent:{sub}" }, "is an agent's"],
    [{ principal: "agent:{sub}", role: Role.AGENT }, "lets a claim choose the group"],
    [{ principal: "user:{sub" }, "stray brace"],
    [{ principal: "user:{a}{b}" }, "where one claim ends"],
    [{ maxLeases: 0 }, "binding.max_leases"],
  ];
  for (const [fields, text] of faults) {
    const put = tokens.putBinding({ binding: { ...STAFF, ...fields } });
    await expect(put).rejects.toMatchObject(refusal(Code.InvalidArgument, text));
  }
});

test("an untrusted issuer, a GitHub binding without an owner and a misspelt boolean get warnings", async () => {
  const { tokens } = await rootOf(server);
  const github = { ...STAFF, issuer: "https://token.actions.githubusercontent.com" };
  const warningsFor = async (sub: string) =>
    (await tokens.putBinding({ binding: { ...github, claims: { sub } } })).warnings;
  const untrusted = expect.stringContaining(`it trusts ${ISSUER}`);
  expect(await warningsFor("repo:acme/*")).toEqual([untrusted]);
  expect(await warningsFor("repo:acme*")).toEqual([untrusted, expect.stringContaining("a stranger's job")]);
  const { warnings } = await tokens.putBinding({ binding: { ...STAFF, claims: { admin: "True" } } });
  expect(warnings).toEqual([expect.stringContaining("write a boolean as true")]);
});

test("two issuers cannot fill the same principals, also when they are put at once", async () => {
  const { tokens, admin } = await rootOf(server);
  const partner = { ...STAFF, name: "partner", issuer: OTHER };
  const puts = await Promise.allSettled([STAFF, partner].map((binding) => tokens.putBinding({ binding })));
  expect(puts.filter(({ status }) => status === "rejected")).toMatchObject([
    { reason: refusal(Code.InvalidArgument, "from another issuer") },
  ]);
  await admin.applyFleet({ bindings: [{ ...STAFF, name: "moved", issuer: `${OTHER}2` }], prune: ["bindings"] });
  expect((await tokens.listBindings({})).bindings).toMatchObject([{ name: "moved" }]);
});

test("an admin binds no more than its own limits, and a namespace only so many", async () => {
  const root = await rootOf(server);
  const { tokens, admin } = await issue(server, root, { role: Role.ADMIN, maxPriority: 5 });
  const denied = refusal(Code.PermissionDenied, "max_priority would allow more than your own 5");
  await expect(tokens.putBinding({ binding: STAFF })).rejects.toMatchObject(denied);
  await expect(admin.applyFleet({ bindings: [{ ...STAFF, maxPriority: 6 }] })).rejects.toMatchObject(denied);
  await root.tokens.putBinding({ binding: STAFF });
  const named = (name: string) => ({ ...STAFF, name, maxPriority: 5 });
  await admin.applyFleet({ bindings: [STAFF, named("a"), named("b")] });
  const full = refusal(Code.ResourceExhausted, "--bindings-per-namespace");
  await expect(tokens.putBinding({ binding: named("c") })).rejects.toMatchObject(full);
  await admin.applyFleet({ bindings: ["c", "d", "e"].map(named), prune: ["bindings"] });
});

test("an admin sheds no limit through a token, and makes no admin that outlasts it", async () => {
  const root = await rootOf(server);
  const expireTime = { seconds: 4_000_000_000n };
  const own = { role: Role.ADMIN, maxPriority: 0, maxLeases: 2, expireTime };
  const { tokens, admin } = await issue(server, root, own);
  for (const [field, wider] of [
    ["max_priority", { maxPriority: undefined }],
    ["max_leases", { maxLeases: 3 }],
    ["expire_time", { expireTime: undefined }],
    ["expire_time", { expireTime: { seconds: expireTime.seconds + 1n } }],
  ] as const) {
    const denied = refusal(Code.PermissionDenied, `${field} would allow more than your own`);
    const binding = { ...STAFF, ...own, ...wider };
    await expect(tokens.createToken({ ...own, ...wider })).rejects.toMatchObject(denied);
    await expect(tokens.putBinding({ binding })).rejects.toMatchObject(denied);
    await expect(admin.applyFleet({ bindings: [binding] })).rejects.toMatchObject(denied);
  }
  await tokens.createToken(own);
  await tokens.createToken({ role: Role.VIEWER });
  await tokens.createToken({ ...own, role: Role.CALLER, principal: "app:billing", expireTime: undefined });
  const { changes } = await admin.applyFleet({ bindings: [{ ...STAFF, ...own }] });
  expect(changes.flatMap(({ details }) => details)).toContain("max_priority: 0");
});

test("a preview lists a new or wider binding, and one that JWTs would fall to, as authority gained", async () => {
  const { tokens, audit } = await rootOf(server);
  const gains = async (request: object) => (await audit.previewChange(request)).gainedAuthority;
  const putting = (fields: object) => gains({ fleet: { bindings: [{ ...STAFF, ...fields }] } });
  expect(await putting({})).toMatchObject([{ kind: "binding", name: "staff", principals: ["user:*"] }]);
  await tokens.putBinding({ binding: STAFF });
  expect(await putting({ maxLeases: 1, claims: { groups: "Staff", team: "x" } })).toEqual([]);
  expect(await putting({ claims: { groups: "St*" } })).toHaveLength(1);
  expect(await putting({ role: Role.ADMIN })).toHaveLength(1);
  await tokens.putBinding({ binding: { ...STAFF, name: "interns", claims: { groups: "interns" }, maxLeases: 1 } });
  expect(
    await gains({ writes: [{ call: { case: "deleteBinding", value: { bindingName: "interns" } } }] }),
  ).toMatchObject([{ name: "staff", change: expect.stringContaining("interns no longer takes first") }]);
  expect((await tokens.listBindings({})).bindings).toHaveLength(2);
});

test("the command line tries, puts, lists, exports and deletes a binding", async () => {
  const { namespace } = await rootOf(server);
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_TOKEN: ADMIN_TOKEN, CAPROUTE_NAMESPACE: namespace };
  const run = async (line: string, input = "") => {
    const { code, stdout, stderr } = await runCli(line.split(" "), { env, input });
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    return stdout;
  };
  const put = `bindings put ci --issuer ${ISSUER} --claim sub=repo:Acme/* --claim run=1 --role viewer --expires-in 1d`;
  expect(await run(`${put} --dry-run`)).toMatch(/gain authority:\n +binding ci gives the role VIEWER .*repo:Acme/);
  expect(await run("bindings")).not.toContain("Acme");
  await run(put);
  expect(await run("bindings")).toMatch(/ci +viewer +oidc:\{sub\} +run=1, sub=repo:Acme\/\*/);
  const exported = await run("export");
  expect(exported).toContain("expire_time");
  expect(await run("diff -", exported)).toBe("No differences.\n");
  expect(await run("bindings delete ci")).toBe("Deleted the binding ci.\n");
});
