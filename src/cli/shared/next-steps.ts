// What a command that keeps running tells a person to try meanwhile.
import { DEFAULT_SERVER } from "./connection.js";
import { printHeading, printLines, printProgress } from "./output.js";

/** A command line as this person would type it: one who came through npm may not have `caproute` on the path. */
export function typed(command: string): string {
  return `${process.env.npm_command ? "npx " : ""}caproute ${command}`;
}

/** Each command names the server, unless it would go there anyway. */
export function printNextSteps(url: string, commands: readonly string[], { page = "", condition = "" } = {}): void {
  const { CAPROUTE_SERVER, CAPROUTE_NAMESPACE } = process.env;
  const server = url === (CAPROUTE_SERVER || DEFAULT_SERVER) ? "" : ` --server ${url}`;
  const namespace = CAPROUTE_NAMESPACE ? " --namespace default" : "";
  printHeading(`Open the console: ${url}${page}`);
  printLines(
    `Or try these in another terminal${condition}:`,
    ...commands.map((command) => `  ${typed(command)}${server}${namespace}`),
  );
}

/** Only a person at a terminal is told. */
export function suggest(advice: string): void {
  if (process.stderr.isTTY) printProgress(advice);
}

/** After work that no agent can take. */
export function suggestExplain(given: string): void {
  suggest(`To see why, and what would mend it, run "${typed("explain")}" with ${given}.`);
}
