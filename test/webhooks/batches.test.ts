import { afterAll, beforeAll, expect, test } from "vitest";
import { query } from "../support/postgres.js";
import { requiresPostgres } from "../support/requires.js";
import { startTestServer, type TestServer } from "../support/server.js";
import { dispatched, freshSource, post } from "../support/webhooks.js";

const withPostgres = test.runIf(requiresPostgres());
const IDS = Array.from({ length: 20 }, (_, at) => `event-${at}`).sort();

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

function send(url: string, id: string, fields: object = {}) {
  return post(url, { action: "opened", id, ...fields }, { "x-github-delivery": id });
}

test("events that come together, large or small, each get their own answer and fire once", async () => {
  const source = await freshSource(server);
  await source.subscribe();
  await source.subscribe({ filter: { "/id": "event-7" } });
  const twice = async (id: string, at: number) => {
    const fields = { text: "x".repeat(at % 8 === 0 ? 400_000 : 1) };
    const answers = await Promise.all([1, 2].map(() => send(server.url + source.path, id, fields)));
    return answers.map(({ text }) => text).sort();
  };
  expect(await Promise.all(IDS.map(twice))).toEqual(
    IDS.map((id) => [
      `{"duplicate":false,"deliveries":${id === "event-7" ? 2 : 1}}`,
      '{"duplicate":true,"deliveries":0}',
    ]),
  );
  expect(await dispatched(source)).toEqual([...IDS, "event-7"].sort());
});

withPostgres("an event that the database refuses fails alone, and is not taken for seen", async () => {
  const source = await freshSource(server);
  const url = server.url + source.path;
  await source.subscribe();
  const sql = (text: string) => query(server.databaseUrl ?? "", text);
  // This is a data error, as an unstorable value is.
  await sql("alter table delivery add constraint refuses check (1 / (event_id <> 'refused')::int = 1)");
  const answers = await Promise.all(IDS.toSpliced(10, 0, "refused").map((id) => send(url, id)));
  expect(answers.map(({ status }) => status)).toEqual(IDS.map(() => 200).toSpliced(10, 0, 400));
  await sql("alter table delivery drop constraint refuses");
  expect((await send(url, "refused")).text).toBe('{"duplicate":false,"deliveries":1}');
  expect(await dispatched(source)).toEqual([...IDS, "refused"]);
});
