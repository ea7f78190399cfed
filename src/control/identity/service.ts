import type { Context } from "../../api/context.js";
import { pagerOf } from "../../api/paging.js";
import { namedResourceHandlers } from "../../api/resource/handlers.js";
import { recordChange } from "../../api/resource/record.js";
import { ADMINS, callersBehind, changingBindings, EVERYONE, implement, type Rpc } from "../../api/service.js";
import { mentioning, storedPage } from "../../api/stored-page.js";
import { traceFields } from "../../api/trace-fields.js";
import { transactAs } from "../../api/transact-as.js";
import { checkClean } from "../../core/capability/clean.js";
import { differenceOf } from "../../core/fleet/difference.js";
import { AuthMode, Role, TokenService } from "../../gen/caproute/v1/token_pb.js";
import { TokenEntity } from "../../store/entities/tokens.js";
import { bindings } from "./bindings.js";
import { checkWithinOwnLimits } from "./own-limits.js";
import { revokeToken } from "./revocation.js";
import { hashOf, newSecret } from "./secret.js";
import { existingToken, madeAlready, requestKeyOf, tokenIdOf, tokenMessage, tokenNotice, tokenOf } from "./token.js";

const MOST_NAMESPACES = 1_000;
const RECORDED_FIELDS = ["role", "principal", "actAs", "maxPriority", "maxLeases", "share", "builder"] as const;

export function tokenService(context: Context): Rpc[] {
  const { engine, callers, log } = context;
  const bindingHandlers = namedResourceHandlers(context, bindings);

  return implement(TokenService, {
    createToken: {
      roles: ADMINS,
      async handle(request, call) {
        const { namespace, caller } = call;
        const token = newSecret();
        const row = tokenOf(request, hashOf(token), caller);
        const requestKey = requestKeyOf(request, caller);
        const difference = differenceOf(null, row, RECORDED_FIELDS);
        await transactAs({ engine }, call, async (transaction) => {
          const { em, notify } = transaction;
          const earlier = requestKey && (await em.findOne(TokenEntity, { namespace, requestKey }));
          if (earlier) throw madeAlready(earlier);
          await checkWithinOwnLimits(transaction, caller, [{ row, path: "" }]);
          // A principal that has a token already must be able to get its successor.
          const isKnown = (await em.count(TokenEntity, { namespace, principal: row.principal })) > 0;
          checkClean("", { principal: request.principal }, () => isKnown);
          checkClean("", { act_as: request.actAs });
          await em.insert(TokenEntity, { namespace, requestKey, ...row });
          notify(tokenNotice("+", row, caller.principal));
          const change = { table: "token", name: row.id, before: null, ...difference } as const;
          return { run: (turn) => recordChange(turn, change, caller.principal) };
        });
        const { id: tokenId, role, principal } = row;
        log.info(
          { namespace, tokenId, role, principal, actor: caller.principal, ...traceFields(call.exchange) },
          "a token was created",
        );
        return { token, tokenId, details: tokenMessage(row) };
      },
    },
    ...bindingHandlers,
    putBinding: changingBindings(context, bindingHandlers.putBinding),
    deleteBinding: changingBindings(context, bindingHandlers.deleteBinding),
    revokeToken: { roles: ADMINS, handle: (request, call) => revokeToken(context, request, call) },
    getToken: {
      roles: ADMINS,
      async handle(request, call) {
        const where = { namespace: call.namespace, id: tokenIdOf(request.tokenId) };
        return {
          token: tokenMessage(existingToken(await context.database.for(call).em().findOne(TokenEntity, where))),
        };
      },
    },
    listTokens: {
      roles: ADMINS,
      async handle(request, asker) {
        const pager = pagerOf(request, "tokens");
        const filters = mentioning(request, ["id", "principal", "description"]);
        const listing = { asker, pager, first: "newest", filters } as const;
        const { items, nextPageToken } = await storedPage(context, TokenEntity, listing);
        return { tokens: items.map(tokenMessage), nextPageToken };
      },
    },
    getCaller: {
      roles: EVERYONE,
      anyNamespace: true,
      async handle(_request, call) {
        const { role, principal, namespace, tokenId, jwt } = call.caller;
        const namespaces = (await callersBehind(context, call))
          .slice(0, MOST_NAMESPACES)
          .flatMap((each) => each.namespace ?? []);
        const authMode = callers.auth === "none" ? AuthMode.NONE : AuthMode.TOKEN;
        return { authMode, role: Role[role], principal, namespace, tokenId, binding: jwt?.binding, namespaces };
      },
    },
  });
}
