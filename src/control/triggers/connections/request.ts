import { randomUUID } from "node:crypto";
import type { Context } from "../../../api/context.js";
import { boundedText } from "../../../api/fields.js";
import type { Asker } from "../../../api/resource/declaration.js";
import { save } from "../../../api/resource/write.js";
import { transactAs } from "../../../api/transact-as.js";
import { checkClean } from "../../../core/capability/clean.js";
import { normaliseName } from "../../../core/capability/normalise.js";
import { Rejection } from "../../../core/rejection.js";
import { ConnectionEntity, type ConnectionRow } from "../../../store/entities/connections.js";
import { maySee, nameTaken } from "./connection.js";
import { connections } from "./resource.js";
import { NO_SECRETS } from "./secrets.js";

/** Asks a person for a connection. Asking again answers with the same one. */
export async function requestConnection(
  { engine, limits }: Context,
  request: { name: string; provider: ConnectionRow["provider"]; reason: string },
  { namespace, caller }: Asker,
): Promise<ConnectionRow> {
  const name = normaliseName(request.name, "name");
  const { provider } = request;
  const requester = caller.principal;
  const asked = { name, provider, requester, requestReason: boundedText(request.reason, "reason", 1_024) };
  return transactAs<ConnectionRow>({ engine }, { namespace, caller }, async (transaction) => {
    const { em, now } = transaction;
    const stored = await em.findOne(ConnectionEntity, { namespace, name });
    if (stored?.provider === provider && maySee(stored, caller)) return { result: stored };
    if (stored) throw nameTaken(name, "name");
    checkClean("", { name });
    const most = limits.connectionRequestsPerAgent;
    if ((await em.count(ConnectionEntity, { namespace, requester, secret: null })) >= most)
      throw new Rejection(
        "CONNECTION_REQUEST_LIMIT",
        `you are at the limit of ${most} pending connection requests; wait for an admin to supply or decline one`,
        { limit: String(most) },
      );
    const row = { ...asked, ...NO_SECRETS, id: randomUUID(), allowedPrincipals: [], createTime: now };
    const record = save(connections, transaction, caller, undefined, row);
    return {
      run(turn) {
        record(turn);
        return row;
      },
    };
  });
}
