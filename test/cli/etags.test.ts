import { expect, test } from "vitest";
import { failing, served } from "./served.js";

const DENY = "rules put it --effect deny --capability * --group * --principal";

test.each([
  { noun: "rules", name: "it", create: `${DENY} a`, edit: DENY },
  { noun: "executors", name: "it", create: "executors put it", edit: "executors put it --remote --credential" },
  { noun: "workflows", name: "it", create: "workflows put it", edit: "workflows put it --lock" },
  { noun: "workloads", name: "job:it", create: "workloads create job it", edit: "workloads update job:it --name" },
])("$noun get shows an etag, and a write with a stale one is refused", async ({ noun, name, create, edit }) => {
  const { run } = await served();
  const read = async () => /^Etag +(\S+)$/m.exec((await run(`${noun} get ${name}`)).stdout)?.[1];
  expect(await run(create)).toMatchObject({ code: 0 });
  if (noun !== "workloads") expect(await run(`${create} --create-only`)).toMatchObject(failing("(NAME_TAKEN)"));
  const etag = await read();
  expect(await run(`${edit} first --etag ${etag}`)).toMatchObject({ code: 0 });
  for (const write of [`${edit} second`, `${noun} delete ${name}`])
    expect(await run(`${write} --etag ${etag}`)).toMatchObject(failing("(ETAG_MISMATCH)"));
  expect(await run(`${noun} delete ${name} --etag ${await read()}`)).toMatchObject({ code: 0 });
});
