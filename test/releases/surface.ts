// The names that programs rely on and that `buf breaking` does not see, a line each.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Migration } from "@mikro-orm/migrations";
import type { Command } from "commander";
import { migrationsList } from "../../migrations/index.js";
import { createProgram } from "../../src/cli/program.js";
import { defaultOf } from "../../src/cli/shared/list-command.js";
import { REASONS } from "../../src/core/rejection.js";
import * as agentSdk from "../../src/sdk/agent/agent.js";
import * as clientSdk from "../../src/sdk/client.js";
import { ADMIN_TOKEN, rootOf, WITH_TOKENS } from "../authority/tokens-support.js";
import { openBuilder } from "../mcp/session.js";
import { ROOT } from "../support/process.js";
import { startTestServer } from "../support/server.js";

const ROUTES = ["/", "/healthz", "/readyz", "/metrics", "/openapi.json", "/mcp", "/webhooks/any"];
const textOf = (path: string): string => readFileSync(join(ROOT, path), "utf8");

function commandLines(command: Command, above: string[] = []): string[] {
  const path = [...above, command.name()];
  // A group hands its flags to its default command.
  const byDefault = defaultOf(command);
  const flags = [...command.options, ...(byDefault?.options ?? [])].flatMap(({ long, short, envVar }) =>
    [long, short, envVar].filter(Boolean),
  );
  return [
    ...["", ...flags].map((flag) => `command ${path.join(" ")} ${flag}`.trim()),
    ...command.commands.flatMap((inner) => commandLines(inner, path)),
  ];
}

function sourceOf(entry: string): string {
  const { types } = JSON.parse(textOf("package.json")).exports[`./${entry}`];
  return types.replace("dist/", "").replace(".d.ts", ".ts");
}

function exportLines(): string[] {
  const client = clientSdk.createClient({ url: "http://127.0.0.1:1" });
  client.close();
  const made = { client, agent: agentSdk.createAgent({ name: "any" }) };
  const modules = Object.entries({ client: clientSdk, agent: agentSdk }).flatMap(([name, values]) => {
    const types = [...textOf(sourceOf(name)).matchAll(/^export (?:type \{([^}]*)|interface (\w+))/gm)];
    const names = [...Object.keys(values), ...types.flatMap(([, list, one]) => (list ?? one)?.match(/\w+/g) ?? [])];
    const members = Object.keys(made[name as keyof typeof made]);
    return [
      ...names.map((each) => `export caproute/${name} ${each}`),
      ...members.map((each) => `member ${name}.${each}`),
    ];
  });
  return [...Object.keys(JSON.parse(textOf("package.json")).exports).map((path) => `entry ${path}`), ...modules];
}

/** With a hash of its statements, so that an edit shows as a loss. */
async function migrationLine({ name, class: Change }: (typeof migrationsList)[number]): Promise<string> {
  const migration = new (Change as unknown as new () => Migration)();
  await migration.up();
  return `migration ${name} ${createHash("sha256").update(migration.getQueries().join("\n")).digest("hex")}`;
}

async function servedLines(): Promise<string[]> {
  const server = await startTestServer(WITH_TOKENS);
  try {
    const get = (path: string) => fetch(server.url + path, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
    const lines: string[] = [];
    for (const path of ROUTES) if ((await get(path)).status !== 404) lines.push(`route ${path}`);
    const metrics = await (await get("/metrics")).text();
    lines.push(...Array.from(metrics.matchAll(/^# TYPE (caproute_.*)$/gm), ([, series]) => `metric ${series}`));
    const { client } = await openBuilder(server, await rootOf(server), "any");
    for (const { name, inputSchema } of (await client.listTools()).tools)
      lines.push(...["", ...Object.keys(inputSchema.properties ?? {})].map((key) => `tool ${name} ${key}`.trim()));
    return lines;
  } finally {
    await server.close();
  }
}

export async function currentSurface(): Promise<string[]> {
  const lines = [
    ...commandLines(await createProgram("")),
    ...exportLines(),
    ...Object.entries(REASONS).map(([reason, code]) => `reason ${reason} ${code}`),
    ...(await Promise.all(migrationsList.map(migrationLine))),
    ...(await servedLines()),
  ];
  return [...new Set(lines)].sort();
}
