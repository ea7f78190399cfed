import type { MessageInitShape } from "@bufbuild/protobuf";
import { normaliseName } from "../../core/capability/normalise.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { AdminService, type NamespaceSchema } from "../../gen/caproute/v1/admin_pb.js";
import { NamespaceEntity } from "../../turn/entities.js";
import { mayCreateNamespaces } from "../caller.js";
import type { Context } from "../context.js";
import { ifSet } from "../fields.js";
import { pagerOf } from "../paging.js";
import { ADMINS, EVERYONE, implement, READERS, type Rpc } from "../service.js";
import { appliedFields, fleetCommand } from "./apply-fleet.js";
import { putSettings, settingsOf } from "./settings.js";

function namespaceMessage(name: string, fleet: Fleet): MessageInitShape<typeof NamespaceSchema> {
  const sizes = { agentCount: fleet.agents.byName.size, activeLeases: fleet.leases.size };
  return { name, ...settingsOf(fleet), ...sizes, waiterCount: fleet.queue.waiters.size };
}

export function adminService(context: Context): Rpc[] {
  const { turns, database } = context;
  return implement(AdminService, {
    putNamespace: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const defaultAgent = ifSet(request.defaultAgent, "default_agent", normaliseName) ?? "";
        return turns.submit(namespace, {
          actor: caller.principal,
          creates: mayCreateNamespaces(caller),
          run({ draft }) {
            putSettings(draft, { allowAll: request.allowAll, defaultAgent });
            return { namespace: namespaceMessage(namespace, draft.fleet) };
          },
        });
      },
    },
    getNamespace: {
      roles: READERS,
      handle: (_request, { namespace }) =>
        turns.read(namespace, (fleet) => ({ namespace: namespaceMessage(namespace, fleet) })),
    },
    listNamespaces: {
      roles: EVERYONE,
      async handle(request, { caller }) {
        const pager = pagerOf(request, "namespaces");
        const where = caller.namespace === undefined ? {} : { name: caller.namespace };
        const rows = await database.orm.em.fork().find(NamespaceEntity, where, { fields: ["name"] });
        const { items, nextPageToken } = pager.pick(rows, (row) => row.name);
        return { namespaces: items.map((row) => row.name), nextPageToken };
      },
    },
    listAgentStates: {
      roles: READERS,
      handle(request, { namespace }) {
        const pager = pagerOf(request, "states");
        return turns.read(namespace, (fleet) => {
          const on = [...fleet.rows("groupSwitch"), ...fleet.rows("agent")].filter(
            (row) => row.disabled || row.draining,
          );
          const { items, nextPageToken } = pager.pick(on, (row) => row.name);
          return {
            agentStates: items.map(({ name, disabled, draining }) => ({ agentName: name, disabled, draining })),
            nextPageToken,
          };
        });
      },
    },
    applyFleet: {
      roles: ADMINS,
      handle: async (request, call) =>
        appliedFields(await turns.submit(call.namespace, fleetCommand(request, call, context.limits))),
    },
  });
}
