// A server, a database or a role can have other defaults than caproute relies on, and they can change while it runs.
// PgBouncer keeps no session settings and refuses most at login, so each transaction sets its own.
import type { Statements } from "../connection.js";
import { BEGIN, COMMIT } from "../database.js";

const SETTINGS = {
  datestyle: "'ISO'",
  // The one zone that a server knows without a time zone database.
  timezone: "'GMT'",
  // Times and counters are read as float8, whose digits a lower value cuts off.
  extra_float_digits: "'1'",
  standard_conforming_strings: "'on'",
  // A commit that stopped waiting for its standby says so only in a warning.
  client_min_messages: "'warning'",
  // `remote_apply` is the one level that is stronger than `on`.
  synchronous_commit:
    "case current_setting('synchronous_commit') when 'remote_apply' then 'remote_apply' else 'on' end",
};

const CALLS = Object.entries(SETTINGS).map(([name, value]) => `set_config('${name}', ${value}, true)`);
/** An SQL expression that makes all the settings. */
export const SET_FOR_TRANSACTION = `concat(${CALLS.join(", ")})`;
const SET_ALL = { text: `select ${SET_FOR_TRANSACTION}` };

interface Prefixed {
  readonly statements: Statements;
  /** Leaves out the results of what was added. */
  readonly ownResults?: <Result>(results: Result[]) => Result[];
}

/** For the first statements of a transaction, with or without a `begin`. The settings travel in the same round trip. */
export function withSettings(own: Statements): Prefixed {
  if (typeof own === "string") {
    // The level cannot change after the first select.
    const level = /^\s*begin isolation level (repeatable read|serializable)/i.exec(own)?.[1] ?? "read committed";
    const statements = `set transaction isolation level ${level}; ${SET_ALL.text};\n${own}`;
    return { statements, ownResults: (results) => results.slice(2) };
  }
  const [first, ...rest] = own;
  if (first?.selfContained && rest.length === 0) return { statements: own };
  return first?.text.startsWith("begin")
    ? { statements: [first, SET_ALL, ...rest], ownResults: (results) => results.filter((_, at) => at !== 1) }
    : { statements: [BEGIN, SET_ALL, ...own, COMMIT], ownResults: (results) => results.slice(2, -1) };
}
