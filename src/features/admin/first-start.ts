import { putAgent } from "../../core/commands/put-agent.js";
import { NamespaceEntity } from "../../turn/entities.js";
import type { Context } from "../context.js";
import { DEFAULT_NAMESPACE } from "../namespace.js";
import { putSettings } from "./settings.js";

const STARTER_AGENTS = ["default-1", "default-2"];

/** Gives a new database its `default` namespace, in one commit, on whichever replica comes first. */
export async function prepareNewDatabase(
  { database, turns }: Context,
  { allowAll, starter }: { allowAll: boolean; starter: boolean },
): Promise<void> {
  if (await database.orm.em.fork().count(NamespaceEntity, { name: DEFAULT_NAMESPACE })) return;
  await turns.submit(DEFAULT_NAMESPACE, {
    creates: true,
    run({ draft, created }) {
      if (!created) return;
      putSettings(draft, { allowAll });
      for (const name of starter ? STARTER_AGENTS : []) {
        const description = "A starter agent that takes any work.";
        const unset = { group: undefined, version: "", endpoint: "", credentials: [] };
        putAgent(
          draft,
          { name, description, capabilities: ["*"], capacity: 1, acceptsTasks: false, ...unset },
          "agent",
        );
      }
    },
  });
}
