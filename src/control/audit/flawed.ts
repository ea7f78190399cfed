import type { Context } from "../../api/context.js";
import type { Asker } from "../../api/resource/declaration.js";
import { type FlawFinder, flawsIn, type Texts } from "../../core/capability/clean.js";
import type { Fleet } from "../../core/fleet/fleet.js";
import { compareText } from "../../core/words.js";
import { flawFinderOf } from "../../scheduling/policy/rule.js";
import { WorkflowEntity } from "../../store/entities/catalog.js";
import { ConnectionEntity } from "../../store/entities/connections.js";
import { TokenEntity } from "../../store/entities/tokens.js";
import type { Work } from "./work.js";

/** Agents are many, and the instances of a group share their flaws. */
const MOST_OF_AGENTS = 1_000;

export interface Flawed {
  readonly kind: string;
  readonly name: string;
  readonly message: string;
}

function flawed(kind: string, name: string, texts: Texts, find?: FlawFinder): Flawed[] {
  return Array.from(flawsIn(texts, find), ({ field, flaw }) => ({
    kind,
    name,
    message: `${field.replace(/\[.*/, "")} ${flaw}`,
  }));
}

function byName(a: Flawed, b: Flawed): number {
  return compareText(a.name, b.name);
}

/** Rules first, since a flawed DENY is a hole. */
export function flawedInFleet(fleet: Fleet): Flawed[] {
  const rules = [...fleet.rows("rule")].flatMap((rule) => {
    const { name, principals, capabilities, groups } = rule;
    return [
      ...flawed("rule", name, { principals, capabilities, groups }, flawFinderOf(rule)),
      ...flawed("rule", name, { name }),
    ];
  });
  const agents: Flawed[] = [];
  for (const { text, value } of fleet.index.all()) {
    const [holder] = value.agents;
    if (holder && agents.length < MOST_OF_AGENTS) agents.push(...flawed("agent", holder.name, { capabilities: text }));
  }
  for (const { name, group, credentials } of fleet.rows("agent"))
    if (agents.length < MOST_OF_AGENTS)
      agents.push(...flawed("agent", name, { name, credentials, ...(group !== name && { group }) }));
  const executors = [...fleet.rows("executor")].flatMap(({ name, credentials }) =>
    flawed("executor", name, { name, credentials }),
  );
  return [rules, agents, executors].flatMap((list) => list.sort(byName));
}

export async function flawedInTables({ database }: Context, asker: Asker, work: readonly Work[]): Promise<Flawed[]> {
  const { namespace } = asker;
  const em = database.for(asker).em();
  const workflows = await em.find(WorkflowEntity, { namespace });
  const connections = await em.find(ConnectionEntity, { namespace }, { fields: ["name", "allowedPrincipals"] });
  const tokens = await em.find(TokenEntity, { namespace, revokeTime: null }, { fields: ["id", "principal", "actAs"] });
  return [
    tokens.flatMap(({ id, principal, actAs }) => flawed("token", id, { principal, act_as: actAs })),
    connections.flatMap(({ name, allowedPrincipals }) =>
      flawed("connection", name, { name, allowed_principals: allowedPrincipals }),
    ),
    work.flatMap(({ workload }) =>
      workload?.flow === "ACTION" ? flawed("workload", workload.id, { name: workload.name }) : [],
    ),
    workflows.flatMap(({ name }) => flawed("workflow", name, { name })),
  ].flatMap((list) => list.sort(byName));
}
