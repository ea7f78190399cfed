import { AsyncLocalStorage } from "node:async_hooks";
import { expect, onTestFinished, test, vi } from "vitest";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { SPECIMENS } from "../support/resources.js";
import { startTestServer } from "../support/server.js";

test("starting, and writing every kind of resource, never turns on the hooks of AsyncLocalStorage", async () => {
  const run = vi.spyOn(AsyncLocalStorage.prototype, "run");
  onTestFinished(() => run.mockRestore());
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const fleet = fleetOf(await freshNamespace(server));
  for (const it of SPECIMENS) {
    for (const text of ["first", "second"]) await it.put(fleet, text, {});
    expect(await it.get(fleet), it.kind).toMatchObject({ text: "second" });
  }
  expect(run).not.toHaveBeenCalled();
});
