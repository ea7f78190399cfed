import { expect, onTestFinished } from "vitest";
import type { Exit } from "../support/child.js";
import { freshNamespace } from "../support/clients.js";
import { fleetOf } from "../support/fleet.js";
import { runCli } from "../support/process.js";
import { startTestServer } from "../support/server.js";

/** A server for one test, with clients and the CLI pointed at a new namespace. */
export async function served() {
  const server = await startTestServer();
  onTestFinished(() => server.close());
  const fleet = fleetOf(await freshNamespace(server));
  const env = { CAPROUTE_SERVER: server.url, CAPROUTE_NAMESPACE: fleet.namespace };
  const run = (command: string, input = ""): Promise<Exit> => runCli(command.split(" "), { env, input });
  return { server, fleet, env, run };
}

export const printing = (code: number, text: string): object => ({ code, stdout: expect.stringContaining(text) });
export const failing = (text: string): object => ({ code: 1, stderr: expect.stringContaining(text) });
