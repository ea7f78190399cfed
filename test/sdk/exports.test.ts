import { expect, test } from "vitest";
import * as agent from "../../src/sdk/agent/agent.js";
import * as client from "../../src/sdk/client.js";

test("caproute/agent exports only what it has promised", () => {
  expect(Object.keys(agent).sort()).toEqual([
    "CaprouteError",
    "Code",
    "FinalError",
    "ManifestError",
    "RetryLaterError",
    "TaskFailedError",
    "TaskState",
    "createAgent",
  ]);
});

test("caproute/client exports only what it has promised, beside the contract", () => {
  const isDescribed = (name: string): boolean => /Schema$|Service$|^file_/.test(name) || `${name}Schema` in client;
  const own = Object.keys(client).filter((name) => !isDescribed(name));
  expect(own.sort()).toEqual(["CaprouteError", "Code", "FinalError", "LeaseRefusedError", "createClient"]);
});
