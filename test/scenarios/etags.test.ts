import { Code } from "@connectrpc/connect";
import { describe, expect } from "vitest";
import { ChangeAction } from "../../src/gen/caproute/v1/admin_pb.js";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { connect, uniqueName } from "../support/clients.js";
import { SPECIMENS } from "../support/resources.js";
import { expectFailure, scenario } from "./scenario.js";

describe.each(SPECIMENS)("$kind", (it) => {
  const { kind } = it;

  scenario.concurrent("Put, Get and List give one etag, which changes only with the content", async ({ fleet }) => {
    const etag = await it.put(fleet, "first");
    expect(etag).toMatch(/^[\w-]+$/);
    expect(await it.get(fleet)).toEqual({ text: "first", etag });
    expect(await it.list(fleet)).toContainEqual(expect.objectContaining({ name: "it", etag }));
    expect(await it.put(fleet, "first", { etag })).toBe(etag);
    expect(await it.put(fleet, "second", { etag })).not.toBe(etag);
  });

  scenario.concurrent("a second admin's save or delete does not erase the first's change", async ({ fleet }) => {
    const etag = await it.put(fleet, "read");
    const saved = await it.put(fleet, "first", { etag });
    await expectFailure(it.put(fleet, "second", { etag }), Code.Aborted, `${kind}.etag`, "changed");
    await expectFailure(it.delete(fleet, etag), Code.Aborted, "changed");
    expect(await it.get(fleet)).toEqual({ text: "first", etag: saved });
    await it.delete(fleet, saved);
    await expectFailure(it.get(fleet), Code.NotFound, "it");
  });

  scenario.concurrent("an etag is stale once its resource is deleted, or made anew", async ({ fleet }) => {
    const etag = await it.put(fleet, "first");
    await it.delete(fleet);
    await expectFailure(it.put(fleet, "first", { etag }), Code.Aborted, "deleted");
    await expectFailure(it.delete(fleet, etag), Code.Aborted, "deleted");
    await expectFailure(it.delete(fleet), Code.NotFound);
    await it.put(fleet, "another");
    await expectFailure(it.put(fleet, "second", { etag }), Code.Aborted, "changed");
  });

  scenario.concurrent("create_only replaces nothing, not even with the same content", async ({ fleet }) => {
    const etag = await it.put(fleet, "first", { createOnly: true });
    for (const text of ["first", "second"])
      await expectFailure(it.put(fleet, text, { createOnly: true }), Code.AlreadyExists, '"it"');
    expect(await it.get(fleet)).toEqual({ text: "first", etag });
  });

  scenario.concurrent("one stale etag refuses a whole fleet file, and its record", async ({ fleet }) => {
    const stale = await it.put(fleet, "read");
    const current = await it.put(fleet, "first");
    const file = (etag: string | undefined) => ({
      defaultAgent: "someone",
      workloads: [{ flow: Flow.JOB, name: "Sync" }],
      [`${kind}s`]: [it.entry("second", etag)],
    });
    const { decisions } = await fleet.audit.listDecisions({});
    await expectFailure(fleet.admin.applyFleet(file(stale)), Code.Aborted, `${kind}s[0].etag`);
    expect((await fleet.catalog.listWorkloads({})).workloads).toEqual([]);
    expect((await fleet.admin.getNamespace({})).namespace?.defaultAgent).toBe("");
    expect((await fleet.audit.listDecisions({})).decisions).toEqual(decisions);

    const { changes } = await fleet.admin.applyFleet(file(current));
    expect(changes).toContainEqual(expect.objectContaining({ kind, action: ChangeAction.UPDATED }));
    expect((await it.get(fleet)).text).toBe("second");
  });

  scenario.concurrent("the record has an entry for each write that changed something", async ({ fleet }) => {
    for (const text of ["first", "first", "second"]) await it.put(fleet, text);
    await it.delete(fleet);
    const { decisions } = await fleet.audit.listDecisions({});
    expect(decisions.map(({ change }) => change).filter((change) => change?.name === "it")).toMatchObject([
      { kind, action: ChangeAction.DELETED },
      { kind, action: ChangeAction.UPDATED, details: [expect.stringContaining("second")] },
      { kind, action: ChangeAction.CREATED },
    ]);
  });
});

scenario.concurrent("a workload's stale etag refuses an update, a fleet file and a delete", async ({ fleet }) => {
  const { catalog, admin } = fleet;
  const { workload } = await catalog.createWorkload({ workload: { flow: Flow.JOB, name: "Sync" } });
  const { workloadId, etag } = workload ?? {};
  const update = (description: string) => catalog.updateWorkload({ workload: { workloadId, etag, description } });
  const { workload: saved } = await update("first");
  await expectFailure(update("second"), Code.Aborted, "workload.etag", "changed");
  const workloads = [{ flow: Flow.JOB, name: "Sync", etag }];
  await expectFailure(admin.applyFleet({ workloads }), Code.Aborted, "workloads[0].etag");
  await expectFailure(catalog.deleteWorkload({ workloadId, etag }), Code.Aborted, "changed");
  expect((await catalog.getWorkload({ workloadId })).workload).toEqual(saved);
  await catalog.deleteWorkload({ workloadId, etag: saved?.etag });
  await expectFailure(update("third"), Code.Aborted, "deleted");
  await expectFailure(admin.applyFleet({ workloads }), Code.Aborted, "deleted");
});

scenario.concurrent("a namespace's settings take an etag and create_only", async ({ server }) => {
  const { admin } = connect(server, { namespace: uniqueName() });
  await expectFailure(admin.putNamespace({ etag: "of-another" }), Code.Aborted, "etag");
  await expectFailure(admin.getNamespace({}), Code.NotFound);
  const etag = (await admin.putNamespace({ createOnly: true })).namespace?.etag;
  await expectFailure(admin.putNamespace({ createOnly: true, allowAll: true }), Code.AlreadyExists);
  const { namespace } = await admin.putNamespace({ etag, defaultAgent: "first" });
  await expectFailure(admin.putNamespace({ etag, defaultAgent: "second" }), Code.Aborted, "changed");
  expect((await admin.getNamespace({})).namespace).toEqual(namespace);
});

scenario.concurrent(
  "a fleet file that fails in its turn leaves no workload, workflow or namespace",
  async ({ server }) => {
    const { admin, catalog } = connect(server, { namespace: uniqueName() });
    const file = {
      createNamespace: true,
      agents: [{ name: "coder-1", group: "coder" }],
      workloads: [{ flow: Flow.JOB, name: "Sync" }],
      workflows: [{ name: "free" }, { name: "locked", lockedAgent: "coder-1" }],
    };
    await expectFailure(admin.applyFleet(file), Code.InvalidArgument, "workflows[1].locked_agent");
    await expectFailure(admin.getNamespace({}), Code.NotFound);
    await admin.putNamespace({});
    await expectFailure(admin.applyFleet(file), Code.InvalidArgument, "workflows[1].locked_agent");
    expect((await catalog.listWorkloads({})).workloads).toEqual([]);
    expect((await catalog.listWorkflows({})).workflows).toEqual([]);
    expect((await admin.getNamespace({})).namespace?.agentCount).toBe(0);
  },
);

scenario.concurrent("a token can be read by its id, and its etag is stale once it is revoked", async ({ fleet }) => {
  const { tokens } = fleet;
  const { token: secret, tokenId, details } = await tokens.createToken({ role: Role.VIEWER });
  expect((await tokens.getToken({ tokenId })).token).toEqual(details);
  await expectFailure(tokens.getToken({ tokenId: "unknown" }), Code.NotFound);
  await expectFailure(tokens.getToken({ tokenId: secret }), Code.InvalidArgument, "secret");
  await tokens.revokeToken({ tokenId, etag: details?.etag });
  await expectFailure(tokens.revokeToken({ tokenId, etag: details?.etag }), Code.Aborted, "changed");
});
