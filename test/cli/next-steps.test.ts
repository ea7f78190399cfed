import { expect, test } from "vitest";
import { startCli } from "../support/process.js";
import { served } from "./served.js";

const AT_A_TERMINAL = ["--import", "data:text/javascript,process.stderr.isTTY=true"];

test("a refusal tells a person at a terminal what to try, and a script nothing", async () => {
  const { fleet, env, run } = await served();
  await fleet.put("solo", ["job:a"]);
  await fleet.grant("job:a", { ttl: { seconds: 600n } });
  const [busy, unroutable] = await Promise.all(
    ["job:a", "job:b"].map((need) => startCli(["lease", need], { env, nodeArgs: AT_A_TERMINAL }).exited),
  );
  expect(busy.stderr).toContain("add --max-wait 1m");
  expect(unroutable.stderr).toContain('caproute explain" with the same requirements');
  expect((await run("lease job:a")).stderr).toBe("");
});
