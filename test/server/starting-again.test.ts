import { create } from "@bufbuild/protobuf";
import { expect, test, vi } from "vitest";
import { ANONYMOUS } from "../../src/api/caller.js";
import { EVERYONE, toEndpoint } from "../../src/api/service.js";
import { lastingPass } from "../../src/control/identity/pass.js";
import { DEFAULT_LIMITS } from "../../src/core/limits.js";
import { NamespaceDeleted } from "../../src/core/rejection.js";
import { AdminService } from "../../src/gen/caproute/v1/admin_pb.js";

test("a call to a namespace that keeps being replaced starts three times, and then fails", async () => {
  const method = AdminService.method.getNamespace;
  const handle = vi.fn(() => Promise.reject(new NamespaceDeleted("shop", handle.mock.calls.length < 100)));
  const callers = { auth: "none", authenticate: () => lastingPass(ANONYMOUS) };
  const { invoke } = toEndpoint({ method, handler: { roles: EVERYONE, handle } }, {
    callers,
    limits: DEFAULT_LIMITS,
  } as never);
  await expect(invoke(create(method.input), {} as never)).rejects.toThrow("was deleted");
  expect(handle).toHaveBeenCalledTimes(3);
});
