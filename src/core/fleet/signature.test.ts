import { expect, test } from "vitest";
import { signatureOf } from "./signature.js";

test("a signature keeps the text whose hash is stored, and leaves out what only ranks", () => {
  const signature = signatureOf({
    ...{ requirements: ["tool:a"], principal: "one", caller: "two", pin: "pin", executor: "far" },
    ...{ preferred: ["liked"], excluded: ["barred"], avoided: ["tried"], forTask: true, restricted: true },
    chain: [{ leaseId: "id", group: "parent", scope: ["tool:*"] }],
  });
  expect(signature).toBe('[["tool:a"],"one","pin",["barred"],"far",[["parent",["tool:*"]]],true,true,"two",true]');
});
