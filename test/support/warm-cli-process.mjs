// Runs the built CLI once for each message of warm-cli.ts. Only its entry point is loaded anew.
import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";

const exit = process.exit.bind(process);
let runs = 0;
let result;

for (const stream of ["stdout", "stderr"]) {
  process[stream].write = (text) => {
    if (result && result.code === undefined) result[stream] += text;
    return true;
  };
}

// Commander calls this for --help and for a mistake in the command line.
process.exit = (code) => {
  result.code ??= code ?? process.exitCode ?? 0;
  throw new Error("the command has ended");
};

process.on("message", ({ cli, args, env, cwd, input }) => {
  result = { code: undefined, signal: null, stdout: "", stderr: "" };
  process.exitCode = undefined;
  process.argv = [process.execPath, cli, ...args];
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error");
  Object.defineProperty(process, "stdin", { configurable: true, value: Readable.from([Buffer.from(input)]) });
  // So a command ends as its own process would, when nothing is left to wait for.
  process.channel.unref();
  import(`${pathToFileURL(cli)}?${runs++}`).then(() => {
    result.finished = true;
  });
});

process.on("beforeExit", () => {
  // 13 is Node's status for a program that waits for what can no longer happen.
  const { finished, ...ended } = result;
  ended.code ??= process.exitCode ?? (finished ? 0 : 13);
  for (const { globalAgent } of [http, https]) globalAgent.destroy();
  process.channel.ref();
  process.send(ended);
});

process.on("disconnect", () => exit());
