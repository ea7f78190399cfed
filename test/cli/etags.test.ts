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

test("a connection, a schedule and a subscription show an etag, and refuse a stale one", async () => {
  const { run } = await served();
  await run("connections create hub --provider github");
  const made = async (command: string) => (await run(`${command} job:a --quiet`)).stdout.trim();
  for (const [noun, key, edit] of [
    ["schedules", await made("schedules create @yearly"), "pause"],
    ["subscriptions", await made("subscriptions create --connection hub github.push"), "pause"],
    ["connections", "hub", "update --new-secret"],
  ]) {
    const read = async () => /^Etag +(\S+)$/m.exec((await run(`${noun} get ${key}`)).stdout)?.[1];
    const etag = await read();
    expect(await run(`${noun} ${edit} ${key} --etag ${etag}`)).toMatchObject({ code: 0 });
    for (const verb of [edit, "delete"])
      expect(await run(`${noun} ${verb} ${key} --etag ${etag}`)).toMatchObject(failing("(ETAG_MISMATCH)"));
    expect(await run(`${noun} delete ${key} --etag ${await read()}`)).toMatchObject({ code: 0 });
  }
});
