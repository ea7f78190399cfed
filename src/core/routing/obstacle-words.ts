import type { Agent } from "../fleet/agent.js";
import type { EjectedRow } from "../fleet/scorecards.js";
import { listOf, timeText } from "../words.js";
import type { Obstacle } from "./gates.js";
import { groupWords, type Inquiry, principalWords } from "./inquiry.js";

export interface ObstacleWords {
  readonly detail: string;
  /** What would remove it, in the imperative. */
  readonly remedy: string;
}

function lackOfAuthority(obstacle: Obstacle, { group }: Agent, inquiry: Inquiry): ObstacleWords {
  const { route } = inquiry;
  const { capability, rule } = obstacle;
  const principal = obstacle.principal && principalWords(obstacle.principal, inquiry);
  const scopeOf = obstacle.scopeOf && groupWords(obstacle.scopeOf, inquiry);
  if (scopeOf !== undefined)
    return {
      detail: `the delegation scope of ${scopeOf} leaves out ${capability}`,
      remedy: `lease ${scopeOf} with a delegation scope that covers ${capability}`,
    };
  const use = `${principal} to use ${capability} through ${group}`;
  if (rule === undefined) return { detail: `no rule allows ${use}`, remedy: `add a rule that allows ${use}` };
  // A rule's name can tell of groups that the caller may not know.
  const which = route.restricted ? "a DENY rule" : `rule ${rule}`;
  return { detail: `${which} forbids ${use}`, remedy: `narrow ${which}, which forbids ${use}` };
}

function nextTrial({ ejection: { trialLeaseId, trialOpen, trialTime } }: EjectedRow): string {
  if (trialOpen) return "its next trial is the next work that has not failed before";
  return `${trialLeaseId ? "a trial is running, and the next" : "its next trial"} is at ${timeText(trialTime)}`;
}

function ejection(row: EjectedRow): ObstacleWords {
  const whose = row.caller === null ? "" : ` for ${row.caller}`;
  return {
    detail: `it is ejected from ${listOf(row.patterns)}${whose}: ${row.ejection.evidence}; ${nextTrial(row)}`,
    remedy: `repair ${row.agent}, then readmit it or wait for its trial`,
  };
}

function lackOfSlots({ name, activeLeases, capacity, row: { stuckHandlers } }: Agent): ObstacleWords {
  const detail = `${activeLeases + stuckHandlers} of ${capacity} slots are in use`;
  if (stuckHandlers === 0) return { detail, remedy: `wait for a slot on ${name} (set max_wait) or raise its capacity` };
  return {
    detail: `${detail}, ${stuckHandlers} by work that has not stopped although its lease has ended`,
    remedy: `restart ${name}, and have its handlers stop when they are told to`,
  };
}

export function describeObstacle(obstacle: Obstacle, agent: Agent, inquiry: Inquiry): ObstacleWords {
  const { name, group, row } = agent;
  const { capability } = obstacle;
  const { executor } = inquiry.route;
  const say = (detail: string, remedy: string): ObstacleWords => ({ detail, remedy });
  const switched = (own: boolean): string => (own ? name : `group ${group}`);
  switch (obstacle.kind) {
    case "NOT_DECLARED":
      return say(
        `no pattern matches ${capability}`,
        row.source === "CODE" ? `register ${capability} in the code of ${name}` : `add ${capability} to ${name}`,
      );
    case "NOT_AUTHORIZED":
      return lackOfAuthority(obstacle, agent, inquiry);
    case "IN_DELEGATION_CHAIN":
      return say(`${group} is already in the delegation chain`, `add an agent like ${name} in another group`);
    case "MISSING_CREDENTIALS": {
      const names = listOf(row.credentials, "or");
      return say(`executor ${executor} does not have ${names}`, `give executor ${executor} the credential ${names}`);
    }
    case "TAKES_NO_TASKS":
      return say("it does not accept tasks", `set accepts_tasks on ${name}`);
    case "EXCLUDED":
      return say("the request excludes it", `stop excluding ${name}`);
    case "DISABLED":
      return say(`an operator disabled ${switched(row.disabled)}`, `enable ${switched(row.disabled)}`);
    case "DRAINING":
      return row.selfDraining
        ? say("it says that it is draining", `wait for ${name} to be replaced`)
        : say(`an operator is draining ${switched(row.draining)}`, `stop draining ${switched(row.draining)}`);
    case "OFFLINE":
      return say("it sends no heartbeats", `start ${name}`);
    case "STREAM_CLOSED":
      return say("its assignment stream has closed", `start ${name}, or have it open WatchAssignments again`);
    case "EJECTED":
      return ejection(obstacle.ejected as EjectedRow);
    case "CAPABILITY_DOWN":
      return say(`it reports ${capability} as down`, `repair ${capability} on ${name}`);
    case "AT_CAPACITY":
      return lackOfSlots(agent);
  }
}
