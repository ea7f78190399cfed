import { Command, InvalidArgumentError } from "commander";
import { DAY_MS } from "../../sdk/options.js";
import { startTelemetry } from "../../telemetry/start.js";
import { addCredentialOptions, type CredentialFlags, isUrl, type Target, targetOf } from "../bridge/credentials.js";
import type { Listener, Outside } from "../bridge/outside.js";
import { toolPrefix } from "../imports/capabilities.js";
import { examples, parseCount, parseDuration, parseName } from "../shared/arguments.js";
import { accessOf } from "../shared/connection.js";
import { printProgress, printWarnings } from "../shared/output.js";

interface BridgeFlags extends CredentialFlags {
  readonly group: string;
  readonly name?: string;
  readonly capacity: number;
  readonly probeInterval: number;
  readonly idleTimeout: number;
  readonly drainTimeout?: number;
  readonly maxOutputBytes?: number;
}

function parsePeriod(text: string): number {
  const millis = parseDuration(text);
  if (millis < 100 || millis > DAY_MS) throw new InvalidArgumentError("Write a duration from 100ms to 24h.");
  return millis;
}

function bridgeKind(protocol: "a2a" | "mcp"): Command {
  const command = new Command(protocol)
    .requiredOption("--group <group>", "the group that the bridge joins", parseName)
    .option("--name <name>", "this instance (default: the group with a random suffix)", parseName)
    .option("--capacity <count>", "how many tasks it passes on at once", parseCount, 1);
  addCredentialOptions(command, protocol)
    .option(
      "--probe-interval <duration>",
      "the rest between looks at its health and list, from 100ms to 24h (default: 5s)",
      parsePeriod,
    )
    .option(
      "--idle-timeout <duration>",
      "how long a task may go without an update, from 100ms to 24h (default: 10m)",
      parsePeriod,
    )
    .option("--drain-timeout <duration>", "how long SIGTERM waits for tasks (default: until they end)", parseDuration)
    .option(
      "--max-output-bytes <count>",
      "the server's --payload-bytes, if that was raised (default: 262144)",
      parseCount,
    );
  return command;
}

async function run(command: Command, open: (listener: Listener) => Outside, target?: Target): Promise<void> {
  const { group, name, capacity, maxOutputBytes, ...flags } = command.opts<BridgeFlags>();
  const { baseUrl: url, ...access } = accessOf(command);
  const { startBridge } = await import("../bridge/bridge.js");
  const own = { group, name, capacity, maxOutputBytes, drainTimeoutMs: flags.drainTimeout, log: printProgress };
  const telemetry = await startTelemetry({ service: group, warn: printProgress, activeSpans: true });
  const bridge = await startBridge(open, {
    agent: { url, ...access, ...own },
    probeIntervalMs: flags.probeInterval,
    idleMs: flags.idleTimeout,
    redact: target?.redact,
  });
  await bridge.closed.finally(async () => {
    await telemetry?.close();
    // What a stdio server has started can outlive it and hold its pipes open.
    setTimeout(() => process.exit(), 2_000).unref();
  });
}

async function firstToken(command: Command): Promise<string> {
  const { token = "" } = accessOf(command);
  return typeof token === "string" ? token : token();
}

async function signingKey(command: Command): Promise<string> {
  if (process.env.CAPROUTE_BRIDGE_KEY) return process.env.CAPROUTE_BRIDGE_KEY;
  if (typeof accessOf(command).token === "function")
    printWarnings([
      "ids are signed with the first token, so a restart after it has changed ends every conversation; set CAPROUTE_BRIDGE_KEY",
    ]);
  return firstToken(command);
}

function a2aCommand(): Command {
  return bridgeKind("a2a")
    .summary("an A2A agent, with skill:ID for each skill")
    .description(
      "Registers the skills of an A2A agent (0.3 or 1.0), and passes their tasks on. A task's input is " +
        '{"text": "…"} or {"message": {…}}. The ids in outputs are signed with CAPROUTE_BRIDGE_KEY, or else the token.',
    )
    .argument("<url>", "the agent's address, or its card's")
    .addHelpText("after", examples("bridge a2a https://planner.example --group planner --bearer-env PLANNER_TOKEN"))
    .action(async (address: string, flags: BridgeFlags, command: Command) => {
      const target = targetOf(address, flags);
      const { namespace } = accessOf(command);
      const signing = { key: await signingKey(command), namespace };
      const { a2aAgent } = await import("../bridge/a2a.js");
      await run(command, (listener) => a2aAgent(target, signing, listener), target);
    });
}

function mcpCommand(): Command {
  return bridgeKind("mcp")
    .summary("an MCP server, with tool:PREFIX/NAME for each tool")
    .description(
      "Registers the tools of an MCP server, and passes their tasks on. A task's input is the tool's arguments. " +
        "A command gets the bridge's environment without the CAPROUTE_ variables, and is started again if it ends.",
    )
    .usage("[options] <url> | [options] -- <command...>")
    .argument("<server...>", "the address of a Streamable HTTP server, or after -- a command that speaks stdio")
    .requiredOption("--prefix <prefix>", "the tool server's name in patterns, such as github")
    .addHelpText(
      "after",
      examples(
        "bridge mcp https://tools.example/mcp --group tools --prefix search --header-env X-Api-Key=SEARCH_KEY",
        "bridge mcp --group wiki --prefix wiki -- node examples/bridges/mcp-server.js",
      ),
    )
    .action(async (words: string[], flags: BridgeFlags & { prefix: string }, command: Command) => {
      const prefix = toolPrefix(flags.prefix);
      const [first = ""] = words;
      const isAddress = isUrl(first) || /^[\w.-]+:(\d+(\/|$)|\/\/)/.test(first);
      if (isAddress && words.length > 1) throw new Error("give either a URL or a command, and not both");
      if (!isAddress && (flags.bearerEnv || flags.headerEnv))
        throw new Error("a command takes no headers; it gets the bridge's environment");
      const target = isAddress ? targetOf(first, flags) : undefined;
      const server = target ?? { command: words, token: await firstToken(command) };
      const { mcpServer } = await import("../bridge/mcp.js");
      await run(command, (listener) => mcpServer(server, prefix, listener), target);
    });
}

export function bridgeCommand(): Command {
  return new Command("bridge")
    .summary("give tasks to an unchanged MCP server or A2A agent")
    .description("Runs an agent that passes its tasks on to an MCP server or an A2A agent. SIGTERM drains it.")
    .addCommand(mcpCommand())
    .addCommand(a2aCommand());
}
