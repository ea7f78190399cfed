import { randomBytes } from "node:crypto";
import { faultAt, placeText } from "../../files/place.js";
import { TriggerService } from "../../gen/caproute/v1/trigger_pb.js";
import type { Connection } from "../shared/connection.js";
import { errorInfoOf } from "../shared/failure.js";
import { readLists } from "../shared/paging.js";
import type { Fleet } from "./fleet.js";

/** Anything else is not quoted, in case it is the secret itself. */
const USUAL_VARIABLE = /^(?![A-F0-9]+$)[A-Z][A-Z0-9]{0,19}(_[A-Z0-9]{1,20})*$/;

/** The connections that have a secret. */
async function suppliedNames({ client }: Connection, namespace: string): Promise<Set<string>> {
  try {
    const { connections } = await readLists(
      (paging) => client(TriggerService).listConnections({ namespace, ...paging }),
      (page) => [page.connections],
    );
    return new Set(connections.filter(({ pending }) => !pending).map(({ name }) => name));
  } catch (error) {
    if (errorInfoOf(error)?.reason === "NAMESPACE_NOT_FOUND") return new Set();
    throw error;
  }
}

/**
 * Fills in each connection's secret from its variable. A plan does without, since the job that checks a pull request
 * should hold no secrets: it compares none, and gives a new connection a random one.
 */
export async function readSecrets(connection: Connection, fleet: Fleet, isPlan: boolean): Promise<void> {
  let supplied: Set<string> | undefined;
  for (const [at, source] of fleet.request.connections.entries()) {
    const place = fleet.places.get(`connections[${at}].secret_env`);
    if (!place) continue;
    // The server's complaints about the secret belong to this line.
    fleet.places.set(`connections[${at}].secret`, place);
    const variable = source.secretEnv.trim();
    source.secretEnv = "";
    source.secret = (Object.hasOwn(process.env, variable) && process.env[variable]?.replace(/[\r\n]+$/, "")) || "";
    if (source.secret) continue;
    const problem = USUAL_VARIABLE.test(variable)
      ? `the variable ${variable} has no value`
      : "secret_env names no variable with a value";
    if (!isPlan) throw faultAt(place, `${problem}; set it, or leave secret_env out to keep the stored secret`);
    fleet.warnings.push(`${placeText(place)}: ${problem}, so the secret is not compared; apply needs it`);
    supplied ??= await suppliedNames(connection, fleet.request.namespace);
    if (!supplied.has(source.name.trim().toLowerCase())) source.secret = randomBytes(32).toString("base64");
  }
}
