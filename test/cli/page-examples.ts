import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Child, startChild } from "../support/child.js";
import { CLI, ROOT } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";
import { startTestServer } from "../support/server.js";

export const pages = ["docs", "examples"]
  .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true, encoding: "utf8" }).map((path) => join(top, path)))
  .filter((path) => path.endsWith(".md"))
  .concat("README.md");

/** An `sh` block of a page. docs/contributing/testing.md lists the comments that can stand above one. */
export interface Example {
  readonly script: string;
  readonly status: number;
  readonly output: RegExp;
}

const BLOCK = /(?:<!-- (.*) -->\n)?```sh\n((?:(?!```)[\s\S])*)```\n(?:\n```text\n([\s\S]*?)```)?/g;
const FILE = /<!-- file: (\S+) -->\n```\w+\n(.*?)```/gs;
const WITH_TOKENS = "npx caproute serve --auth token\n";
const ADMIN = { CAPROUTE_ADMIN_TOKEN: randomBytes(32).toString("hex") };
// npx takes longer to find the program than most commands take to run, so only the README goes through it.
// A program and not a function, so that an example can signal what it has put in the background.
const QUICK_NPX = `#!/bin/bash
if [ "$1" = caproute ]; then exec node "${CLI}" "\${@:2}"; fi
PATH=\${PATH#*:} exec npx "$@"
`;
const END_OF_BLOCK = "end of example, status";

function outputPattern(text: string): RegExp {
  const literal = text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(literal.replace(/\s*…\s*/g, "[^]*").replace(/\s+/g, "\\s+"));
}

/** Starts a program that the shell ends when it exits, and waits for its first line. */
const inBackground = (script: string): string =>
  `exec {output}< <(exec ${script.trim()} 2>&1); trap "kill $!" EXIT; read -r line <&$output; echo "$line"\n`;

/** Where a reader of the page would be: inside the package, so that `caproute` and its libraries resolve. */
function workingDirectory(): string {
  mkdirSync(join(ROOT, "build"), { recursive: true });
  const directory = mkdtempSync(join(ROOT, "build/page-"));
  symlinkSync(join(ROOT, "examples"), join(directory, "examples"));
  return directory;
}

export function examplesOf(page: string): Example[] {
  return [...readFileSync(join(ROOT, page), "utf8").matchAll(BLOCK)]
    .filter(([, note]) => !note?.startsWith("not run:"))
    .map(([, note = "", script = "", output = ""]) => ({
      script: note === "keeps running" ? inBackground(script) : script,
      status: Number(/^exits (\d+)$/.exec(note)?.[1] ?? 0),
      output: outputPattern(output),
    }));
}

function startShell(script: string, settings: Record<string, string>, cwd = ROOT): Child {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(CAPROUTE|OTEL)_/.test(name));
  // npm must neither rebuild dist under the other tests nor look for caproute in a registry.
  const npm = { npm_config_ignore_scripts: "true", npm_config_offline: "true", npm_config_cache: scratchDirectory() };
  const env = { ...Object.fromEntries(inherited), ...npm, no_proxy: "127.0.0.1", ...settings };
  return startChild("bash", ["-c", script], { cwd, env, orphanSignal: "TERM" });
}

async function serveFor(
  page: string,
  script: string | undefined,
): Promise<{ url: string; grpcPort: number; close(): Promise<unknown> }> {
  if (script === undefined) {
    const tokens = readFileSync(join(ROOT, page), "utf8").includes(WITH_TOKENS);
    return startTestServer(tokens ? { auth: "token", adminToken: ADMIN.CAPROUTE_ADMIN_TOKEN } : { starter: true });
  }
  const settings = { CAPROUTE_HTTP_PORT: "0", CAPROUTE_GRPC_PORT: "0", CAPROUTE_DATA_DIR: scratchDirectory() };
  const child = startShell(`exec ${script}`, settings);
  const [, url = "", grpcPort] = await child.waitFor(/HTTP (\S+), gRPC \S+:(\d+)\n/);
  return { url, grpcPort: Number(grpcPort), close: () => child.kill("SIGTERM") };
}

/**
 * Runs a page's examples in order, in one shell, against a new server with the starter agents: that of the page's own
 * `npm start` if it has one. A page that shows `serve --auth token` gets such a server instead.
 * Only the server's address is substituted.
 */
export async function runExamples(page: string): Promise<{ example: Example; status: number; output: string }[]> {
  const all = examplesOf(page);
  const start = all.find(({ script }) => /^npm start( +#.*)?\n$/.test(script));
  const examples = all.filter((example) => example !== start);
  const { close, url, grpcPort } = await serveFor(page, start?.script);
  const cwd = workingDirectory();
  const addressed = (text: string): string =>
    text
      .replace(/(127\.0\.0\.1|localhost):8080/g, new URL(url).host)
      .replace(/(127\.0\.0\.1|localhost):50051/g, `127.0.0.1:${grpcPort}`);
  try {
    for (const [, name = "", code = ""] of readFileSync(join(ROOT, page), "utf8").matchAll(FILE))
      writeFileSync(join(cwd, name), addressed(code));
    // The trap keeps a block's first failure, and the shell lives on with its variables for the next block.
    const blocks = examples.map(({ script }) => `failed=\n${script}echo "${END_OF_BLOCK} \${failed:-0}"`);
    const programs = scratchDirectory();
    writeFileSync(join(programs, "npx"), QUICK_NPX, { mode: 0o755 });
    const npx = page === "README.md" ? "" : `PATH="${programs}:$PATH"`;
    const script = ["exec 2>&1 </dev/null", "set -o pipefail", npx, `trap 'failed=\${failed:-$?}' ERR`, ...blocks].join(
      "\n",
    );
    const { stdout } = await startShell(addressed(script), { CAPROUTE_SERVER: url, ...ADMIN }, cwd).exited;
    const parts = stdout.split(new RegExp(`${END_OF_BLOCK} (\\d+)\n`));
    return examples.map((example, index) => ({
      example,
      output: parts[2 * index] ?? "",
      status: Number(parts[2 * index + 1]),
    }));
  } finally {
    await close();
    rmSync(cwd, { recursive: true });
  }
}
