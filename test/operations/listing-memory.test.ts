import { RawQueryFragment } from "@mikro-orm/core";
import { expect, onTestFinished, test } from "vitest";
import { freshNamespace } from "../support/clients.js";
import { failureOf } from "../support/failure.js";
import { startTestServer } from "../support/server.js";

test("a listing leaves nothing in the ORM's memory, whether it is answered or refused", async () => {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const { tasks, routing, audit } = await freshNamespace(server);
  const before = RawQueryFragment.checkCacheSize();
  for (const list of [tasks.listTasks, routing.listLeases, audit.listDecisions]) {
    await list({ principal: "user:a" });
    await failureOf(list({ principal: "user:a", namespace: "never-made" }));
  }
  expect(RawQueryFragment.checkCacheSize()).toBe(before);
});
