import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import { type FlawFinder, flawInDenial, flawsIn, type Texts } from "../../core/capability/clean.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import type { Sliced } from "../../core/slices.js";
import { compareText } from "../../core/words.js";
import { flawFinderOf } from "../../scheduling/policy/rule.js";
import { WorkflowEntity } from "../../store/entities/catalog.js";
import { ConnectionEntity } from "../../store/entities/connections.js";
import { TokenEntity } from "../../store/entities/tokens.js";
import { sql } from "../../store/fragment.js";
import { eachRow } from "../../store/scan.js";
import type { Work } from "../impact/work.js";

/** Agents are many, and the instances of a group share their flaws. */
const MOST_OF_A_KIND = 1_000;

export interface Flawed {
  readonly kind: string;
  readonly name: string;
  readonly message: string;
}

function flawed(kind: string, name: string, texts: Texts, find?: FlawFinder): Flawed[] {
  return Array.from(flawsIn(texts, find), ({ field, flaw }) => ({
    kind,
    name,
    message: `${field.replace(/\[.*/, "").replaceAll("_", " ")} ${flaw}`,
  }));
}

/** The flaws of each kind by name, and the kinds in the order given. */
class Flaws {
  readonly #byKind: Map<string, Flawed[]>;

  constructor(...kinds: string[]) {
    this.#byKind = new Map(kinds.map((kind) => [kind, []]));
  }

  look(kind: string, name: string, texts: Texts, find?: FlawFinder): void {
    const found = this.#byKind.get(kind);
    if (found && found.length < MOST_OF_A_KIND) found.push(...flawed(kind, name, texts, find));
  }

  get all(): Flawed[] {
    return [...this.#byKind.values()].flatMap((list) => list.sort((a, b) => compareText(a.name, b.name)));
  }
}

/** Rules first, since a flawed DENY is a hole. */
export function* flawedInFleet(fleet: Fleet): Sliced<Flawed[]> {
  const flaws = new Flaws("rule", "quota", "preference", "agent", "executor");
  for (const rule of fleet.rows("rule")) {
    const { name, principals, capabilities, groups } = rule;
    flaws.look("rule", name, { principals, capabilities, groups }, flawFinderOf(rule));
    flaws.look("rule", name, { name });
    yield;
  }
  for (const { name, principals, capabilities, groups, unit } of fleet.rows("quota")) {
    flaws.look("quota", name, { principals, capabilities, groups }, flawInDenial);
    flaws.look("quota", name, { name, unit: unit ?? "" });
    yield;
  }
  for (const { name, principals, capabilities, tiers } of fleet.rows("preference")) {
    const targets = tiers.flatMap((tier) => tier.targets.flatMap(({ group, version }) => [group, version]));
    flaws.look("preference", name, { principals, capabilities }, flawInDenial);
    flaws.look("preference", name, { name, tiers: targets });
    yield;
  }
  for (const { text, value } of fleet.index.all()) {
    const [holder] = value.agents;
    if (holder) flaws.look("agent", holder.name, { capabilities: text });
    yield;
  }
  for (const { name, group, row } of fleet.agents.byName.values()) {
    flaws.look("agent", name, { name, credentials: row.credentials, ...(group !== name && { group }) });
    yield;
  }
  for (const { name, credentials } of fleet.rows("executor")) {
    flaws.look("executor", name, { name, credentials });
    yield;
  }
  return flaws.all;
}

export async function flawedInTables({ database }: Context, asker: Asker, work: readonly Work[]): Promise<Flawed[]> {
  const [lane, { namespace }] = [database.for(asker), asker];
  const flaws = new Flaws("token", "connection", "workload", "workflow");
  const tokens = { entity: TokenEntity, filters: [sql`revoke_time is null`], fields: ["id", "principal", "actAs"] };
  for await (const { id, principal, actAs } of eachRow(lane, namespace, tokens))
    flaws.look("token", id, { principal, act_as: actAs });
  const connections = { entity: ConnectionEntity, fields: ["name", "allowedPrincipals"] };
  for await (const { name, allowedPrincipals } of eachRow(lane, namespace, connections))
    flaws.look("connection", name, { name, allowed_principals: allowedPrincipals });
  for (const { workload } of work)
    if (workload?.flow === "ACTION") flaws.look("workload", workload.id, { name: workload.name });
  for await (const { name } of eachRow(lane, namespace, { entity: WorkflowEntity }))
    flaws.look("workflow", name, { name });
  return flaws.all;
}
