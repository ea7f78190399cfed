import { Command, InvalidArgumentError, Option } from "commander";
import { examples, parseDuration } from "./shared/arguments.js";
import { wholeNumber } from "./shared/settings.js";

const HOUR_MS = 3_600_000;

/** Its history only grows, so a forgotten demo must end. */
function parseLength(text: string): number {
  const ms = parseDuration(text);
  if (ms > 12 * HOUR_MS) throw new InvalidArgumentError("Write at most 12h.");
  return ms;
}

async function demo(flags: { httpPort: number; for: number }): Promise<void> {
  const { runDemo } = await import("./demo/run.js");
  await runDemo(flags.httpPort, flags.for);
}

export function demoCommand(): Command {
  // Not a variable, nor the port of `serve`: the demo takes nothing from a real server, and can run beside one.
  const port = new Option("--http-port <port>", "port for the console and the CLI; 0 takes any");
  return new Command("demo")
    .summary("run a small live fleet in a throwaway database")
    .description(
      "Runs a server on loopback with agents and steady work: a quota that is sometimes full, a canary, and an " +
        "instance that breaks and comes back. Its database is temporary, and is deleted when it stops.",
    )
    .addOption(port.argParser(wholeNumber(0, 65_535)).default(8_090))
    .addOption(
      new Option("--for <duration>", "how long it runs, up to 12h").argParser(parseLength).default(HOUR_MS, "1h"),
    )
    .addHelpText("after", examples("demo", "demo --http-port 9000 --for 10m"))
    .action(demo);
}
