import type { JsonObject } from "@bufbuild/protobuf";
import type { Caller } from "../../api/caller.js";
import type { ConnectionRow } from "../../store/entities/connections.js";
import { mayUse } from "../triggers/connections/connection.js";

/** The nearest to being of use comes first. */
const STATES = ["READY", "NOT_ALLOWED", "REQUESTED"] as const;

type State = (typeof STATES)[number] | "MISSING";

function stateOf(row: ConnectionRow, { principal }: Caller): State {
  if (row.secret === null) return "REQUESTED";
  return mayUse(row, { principal, creator: principal }) ? "READY" : "NOT_ALLOWED";
}

function withNextStep(state: State, { principal }: Caller): JsonObject {
  const steps: Record<State, string> = {
    READY: "You may use it in test_subscription and create_subscription.",
    NOT_ALLOWED: `It exists, but you may not use it, and no tool changes that. Ask an admin to add ${principal} to its allowed_principals.`,
    REQUESTED: "An admin has yet to supply it. Look again later with list_connections.",
    MISSING: "Ask for one with request_connection.",
  };
  return { state, next_step: steps[state] };
}

/** A provider as results name it, which is as the RPCs' JSON does. */
export function providerJson(provider: ConnectionRow["provider"]): string {
  return `PROVIDER_${provider}`;
}

/** All that an agent is told of a connection. */
export function connectionJson(row: ConnectionRow, caller: Caller): JsonObject {
  return {
    connection_id: row.id,
    name: row.name,
    provider: providerJson(row.provider),
    pending: row.secret === null,
    ...withNextStep(stateOf(row, caller), caller),
  };
}

/** The best state among these connections, with the names of those that are in it. */
export function bestStateJson(rows: readonly ConnectionRow[], caller: Caller): JsonObject {
  const namesIn = (state: State): string[] =>
    rows
      .filter((row) => stateOf(row, caller) === state)
      .map(({ name }) => name)
      .sort();
  const best = STATES.find((state) => namesIn(state).length > 0) ?? "MISSING";
  return { names: namesIn(best), ...withNextStep(best, caller) };
}
