import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import type * as AgentSdk from "../../src/sdk/agent/agent.js";
import type * as ClientSdk from "../../src/sdk/client.js";
import { CLI } from "../../test/support/process.js";
import { NAMESPACE } from "../workload.js";
import { type Access, CONCURRENCY, type System } from "./system.js";

export const GROUP = "bench";
const CAPABILITY = "job:bench";

/** Goes through the build's own `exports`, since builds keep their SDKs in different files. */
function sdkOf<Sdk>(entry: string, cli: string = CLI): Promise<Sdk> {
  return import(pathToFileURL(createRequire(cli).resolve(`caproute/${entry}`)).href);
}

async function connect({ cli, ...connection }: Access) {
  const { createClient, TaskState } = await sdkOf<typeof ClientSdk>("client", cli);
  return { client: createClient({ ...connection, namespace: NAMESPACE }), TaskState };
}

export const dispatch: System = {
  async producer(access) {
    const { client } = await connect(access);
    return (payload) => client.dispatch(CAPABILITY, payload);
  },
  async worker({ cli, ...connection }, handle) {
    const { createAgent } = await sdkOf<typeof AgentSdk>("agent", cli);
    await createAgent({ ...connection, namespace: NAMESPACE, group: GROUP, version: "1.0.0", capacity: CONCURRENCY })
      .capability(CAPABILITY, ({ input }) => {
        handle({ n: Number(input.n) });
        return {};
      })
      .start();
  },
};

export const runTask: System = {
  ...dispatch,
  async producer(access) {
    const { client, TaskState } = await connect(access);
    return async (payload) => {
      const { state } = await client.runTask(CAPABILITY, payload);
      if (state !== TaskState.SUCCEEDED) throw new Error(`a task ended as ${TaskState[state]}`);
    };
  },
};
