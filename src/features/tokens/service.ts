import { invalid, Rejection } from "../../core/rejection.js";
import { AuthMode, Role, TokenService } from "../../gen/caproute/v1/token_pb.js";
import type { Context } from "../context.js";
import { idOf } from "../fields.js";
import { pagerOf } from "../paging.js";
import { ADMINS, EVERYONE, implement, type Rpc } from "../service.js";
import { storedPage } from "../stored-page.js";
import { TokenEntity } from "./entities.js";
import { couldBeSecret, hashOf, newSecret } from "./secret.js";
import { tokenMessage, tokenOf } from "./token.js";

export function tokenService(context: Context): Rpc[] {
  const { database, turns, callers, log } = context;
  const entitiesIn = (namespace: string) => turns.catchUp(namespace).then(() => database.orm.em.fork());

  return implement(TokenService, {
    createToken: {
      roles: ADMINS,
      async handle(request, { namespace, caller }) {
        const token = newSecret();
        const row = tokenOf(request, hashOf(token), caller);
        await (await entitiesIn(namespace)).insert(TokenEntity, { ...row, namespace });
        const { id: tokenId, role, principal } = row;
        log.info({ namespace, tokenId, role, principal, actor: caller.principal }, "a token was created");
        return { token, tokenId, details: tokenMessage(row) };
      },
    },
    revokeToken: {
      roles: ADMINS,
      async handle(request, { namespace, caller }) {
        // No error here repeats the value, which may be a secret pasted by mistake.
        const id = idOf(request.tokenId, "token_id");
        if (couldBeSecret(id)) throw invalid("token_id", "is a token's secret; give its id, which ListTokens shows");
        const entities = await entitiesIn(namespace);
        const row = await entities.findOne(TokenEntity, { namespace, id });
        if (!row)
          throw new Rejection("TOKEN_NOT_FOUND", "token_id is not in this namespace; check it with ListTokens", {
            field: "token_id",
          });
        if (await entities.nativeUpdate(TokenEntity, { namespace, id, revokeTime: null }, { revokeTime: Date.now() }))
          log.info({ namespace, tokenId: id, actor: caller.principal }, "a token was revoked");
        await callers.recheck(row.hash);
        return {};
      },
    },
    listTokens: {
      roles: ADMINS,
      async handle(request, { namespace }) {
        const pager = pagerOf(request, "tokens");
        const { items, nextPageToken } = await storedPage(context, TokenEntity, { namespace, pager, first: "newest" });
        return { tokens: items.map(tokenMessage), nextPageToken };
      },
    },
    getCaller: {
      roles: EVERYONE,
      async handle(_request, { caller: { role, principal, namespace, tokenId } }) {
        const authMode = callers.auth === "none" ? AuthMode.NONE : AuthMode.TOKEN;
        return { authMode, role: Role[role], principal, namespace, tokenId };
      },
    },
  });
}
