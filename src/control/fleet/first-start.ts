import type { Context } from "../../api/context.js";
import { DEFAULT_NAMESPACE } from "../../api/namespace.js";
import { putAgent } from "../../core/commands/put-agent.js";
import type { Turn } from "../../engine/command.js";
import { NamespaceEntity } from "../../store/entities/namespaces.js";
import { putSettings } from "./settings.js";

export const STARTER_NAMES = ["default-1", "default-2"];

/** An agent that is put again with another version is the operator's own, and the server stops answering for it. */
export const STARTER_VERSION = "caproute-starter";

/** Gives a new database its `default` namespace, in one commit, on whichever replica comes first. */
export async function prepareNewDatabase(
  { database, engine }: Context,
  { allowAll, starter }: { allowAll: boolean; starter: boolean },
): Promise<void> {
  if (await database.forJob("start").em().count(NamespaceEntity, { name: DEFAULT_NAMESPACE })) return;
  const run = ({ draft }: Turn): void => {
    putSettings(draft, { allowAll });
    for (const name of starter ? STARTER_NAMES : []) {
      const description = "A starter agent that takes any work, and answers a task by echoing its input.";
      const unset = { group: undefined, version: STARTER_VERSION, endpoint: "", credentials: [] };
      putAgent(draft, { name, description, capabilities: ["*"], capacity: 1, acceptsTasks: true, ...unset }, "agent");
    }
  };
  await engine.transact(DEFAULT_NAMESPACE, async ({ created }) => (created ? { run } : { result: undefined }), {
    creates: true,
  });
}
