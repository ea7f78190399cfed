// What watchers are told of agents, their switches and their ejections.
import { READERS } from "../../api/service.js";
import type { Agent } from "../../core/fleet/agent.js";
import { changedProperties } from "../../core/fleet/change-log.js";
import type { AgentRow, GroupSwitchRow, ScorecardRow } from "../../core/fleet/rows/agents.js";
import type { Change } from "../../core/fleet/rows/tables.js";
import { type EjectedRow, isEjected } from "../../core/fleet/scorecards.js";
import type { Sliced } from "../../core/slices.js";
import type { Turn } from "../../engine/command.js";
import { etagOf } from "../../scheduling/agents/declaration.js";
import { agentMessage, ejectionMessage } from "../../scheduling/agents/message.js";
import { type Action, actionOf, type Notice } from "../../store/watch-log/notice.js";
import { plainKind } from "./kind.js";

interface AgentThen extends Pick<Agent, "row" | "online" | "disabled" | "draining"> {
  readonly etag: string;
  readonly ejections: EjectedRow[];
  readonly groupSwitch?: GroupSwitchRow | undefined;
}

/** As in a list. Details can take a megabyte, which every change of health would repeat. */
const LEFT_OUT = { details: null, registrationId: null, processId: null };
const NEVER_SHOWN: readonly string[] = ["registrationId", "processId", "heartbeatTtl"];

function switchNotice(before: GroupSwitchRow | null, row: GroupSwitchRow | null, actor: string): Notice | undefined {
  const [was, is] = [before, row].map((each) => (each?.disabled || each?.draining ? each : undefined));
  const named = is ?? was;
  if (!named || (was?.disabled === is?.disabled && was?.draining === is?.draining)) return undefined;
  return ["state", actionOf(was, is), named.name, { disabled: named.disabled, draining: named.draining }, actor];
}

function ejectionNotice(before: ScorecardRow | null, row: ScorecardRow | null, actor: string): Notice | undefined {
  const [was, is] = [before, row].map((each) => (isEjected(each) ? each : undefined));
  const card = is ?? was;
  const isSame = was?.ejection.trialTime === is?.ejection.trialTime && was?.ejection.evidence === is?.ejection.evidence;
  if (!card || isSame) return undefined;
  const name = [card.agent, ...card.patterns, ...(card.caller === null ? [] : ["for", card.caller])].join(" ");
  return ["ejection", actionOf(was, is), name, card, actor];
}

function isShown(before: AgentRow | null, row: AgentRow | null): boolean {
  return !before || !row || changedProperties(before, row).some((property) => !NEVER_SHOWN.includes(property));
}

/** A group's switch and an ejection also change how their agents read, so each of those is told of once. */
export function* tellOfAgents(
  { draft: { fleet }, notify }: Turn,
  changes: readonly Change[],
  actor: string,
): Sliced<void> {
  const agents = new Map<string, Action>();
  const touch = (name: string): unknown => agents.has(name) || agents.set(name, "~");
  const others: Notice[] = [];
  for (const { table, key, before, row } of changes) {
    let notice: Notice | undefined;
    if (table === "agent" || table === "groupSwitch") notice = switchNotice(before, row, actor);
    if (table === "scorecard") notice = ejectionNotice(before, row, actor);
    if (notice) others.push(notice);
    if (table === "agent" && isShown(before, row)) agents.set(key, actionOf(before, row));
    if (table === "scorecard" && notice) touch((notice[3] as EjectedRow).agent);
    if (table === "groupSwitch") for (const { name } of fleet.agents.byGroup.get(key)?.agents ?? []) touch(name);
    yield;
  }
  for (const [name, action] of agents) {
    const agent = fleet.agents.byName.get(name);
    if (agent) {
      const { row, online, disabled, draining } = agent;
      const ejections = fleet.scorecards.ejectionsOf(name);
      const then: AgentThen = {
        row: { ...row, ...LEFT_OUT },
        etag: etagOf(row),
        online,
        disabled,
        draining,
        ejections,
        groupSwitch: fleet.agents.switches.get(row.group),
      };
      notify(["agent", action, name, then, actor]);
    } else if (action === "-") notify(["agent", action, name, null, actor]);
    yield;
  }
  for (const notice of others) notify(notice);
}

export const agentKind = plainKind<AgentThen>(READERS, ({ etag, ejections, ...agent }, name, { context, asker }) => {
  const activeLeases = context.engine.peek(asker.namespace)?.agents.byName.get(name)?.activeLeases ?? 0;
  const then = { scorecards: { ejectionsOf: () => ejections }, agents: { switches: { get: () => agent.groupSwitch } } };
  return { ...agentMessage({ activeLeases, ...agent }, then), etag };
});

export const stateKind = plainKind<Omit<GroupSwitchRow, "name">>(READERS, (switches, agentName) => ({
  agentName,
  ...switches,
}));

export const ejectionKind = plainKind<EjectedRow>(READERS, ejectionMessage);
