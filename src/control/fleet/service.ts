import { mayCreateNamespaces } from "../../api/caller.js";
import type { Context } from "../../api/context.js";
import { ifSet } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import { readInParts } from "../../api/read-in-parts.js";
import { checkExpected } from "../../api/resource/etag.js";
import { ADMINS, changingBindings, EVERYONE, implement, READERS, type Rpc } from "../../api/service.js";
import { transactAs } from "../../api/transact-as.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { allSwitches, switchesOn } from "../../core/commands/operate-agent.js";
import type { Turn } from "../../engine/command.js";
import { AdminService } from "../../gen/caproute/v1/admin_pb.js";
import { getKeyRing, reencryptSecrets } from "../triggers/connections/key-rotation.js";
import { applyFleet } from "./apply-fleet.js";
import { deleteNamespace } from "./delete-namespace.js";
import { exportFleet } from "./export-fleet.js";
import { listNamespaces, namespaceMessage } from "./namespaces.js";
import { defaultAgentWarnings, etagOf, putSettings, settingsOf } from "./settings.js";

export function adminService(context: Context): Rpc[] {
  const { engine } = context;
  return implement(AdminService, {
    putNamespace: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const defaultAgent = ifSet(request.defaultAgent, "default_agent", normaliseName) ?? "";
        const expected = { etag: request.etag, etagField: "etag", createOnly: request.createOnly };
        const put = ({ draft }: Turn, created: boolean) => {
          checkExpected("namespace", namespace, created ? undefined : etagOf(settingsOf(draft.fleet)), expected);
          putSettings(draft, { allowAll: request.allowAll, defaultAgent, ejection: request.ejection });
          return { namespace: namespaceMessage(namespace, draft.fleet), warnings: defaultAgentWarnings(draft.fleet) };
        };
        return transactAs(
          { engine },
          { namespace, caller },
          async ({ created }) => ({ actor: caller.principal, run: (turn) => put(turn, created) }),
          {
            creates: mayCreateNamespaces(caller),
          },
        );
      },
    },
    deleteNamespace: { roles: ADMINS, handle: (request, call) => deleteNamespace(context, request, call) },
    getNamespace: {
      roles: READERS,
      handle: (_request, { namespace }) =>
        engine.read(namespace, (fleet) => ({ namespace: namespaceMessage(namespace, fleet) })),
    },
    listNamespaces: {
      roles: EVERYONE,
      anyNamespace: true,
      handle: (request, call) => listNamespaces(context, request, call),
    },
    listAgentStates: {
      roles: READERS,
      handle(request, call) {
        const pager = pagerOf(request, "states");
        const name = ifSet(request.agentName, "agent_name", normaliseName);
        return readInParts(context, call, function* (fleet) {
          const { items, nextPageToken } = yield* pager.search(
            name === undefined ? allSwitches(fleet) : [{ ...switchesOn(fleet, name), name }],
            (row) => row.name,
            (row) => row.disabled || row.draining,
          );
          return {
            agentStates: items.map(({ name, disabled, draining }) => ({ agentName: name, disabled, draining })),
            nextPageToken,
          };
        });
      },
    },
    getKeyRing: { roles: ADMINS, handle: async (_request, call) => ({ keyRing: await getKeyRing(context, call) }) },
    reencryptSecrets: { roles: ADMINS, handle: ({ stepToken }, call) => reencryptSecrets(context, stepToken, call) },
    exportFleet: { roles: READERS, handle: (_request, call) => exportFleet(context, call) },
    applyFleet: changingBindings(context, {
      roles: ADMINS,
      handle: (request, call) => applyFleet(context, request, call),
    }),
  });
}
