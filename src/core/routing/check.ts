import type { Agent } from "../fleet/agent.js";
import type { EjectedRow } from "../fleet/scorecards.js";
import type { Inquiry, Lack } from "./inquiry.js";

/** The particulars of one obstacle. */
export interface Finding extends Partial<Lack> {
  readonly ejected?: EjectedRow;
}

export interface ObstacleWords {
  readonly detail: string;
  /** What would remove it, in the imperative. */
  readonly remedy: string;
}

/** Over all the agents of a refusal: whose authority was lacking, and whose delegation scope. */
export interface Lacking {
  readonly principals: ReadonlySet<string>;
  readonly scopes: ReadonlySet<string>;
}

type Predicates = readonly [one: string, several: string];

/** All there is to one kind of obstacle. */
export interface Check {
  /** Whether it can go away without an operator, so that the work may wait. */
  readonly temporary: boolean;
  /** What it reads of an agent must be part of `kindOf`. */
  find(agent: Agent, inquiry: Inquiry): readonly Finding[];
  /** What Explain says of one agent. */
  explain(finding: Finding, agent: Agent, inquiry: Inquiry): ObstacleWords;
  /** What a refusal says after the number of agents that it stopped. */
  summarise(inquiry: Inquiry, lacking: Lacking): Predicates;
}

/** A gate's checks by the kind of obstacle that each finds, in the order in which they are reported. */
export type Gate = Readonly<Record<string, Check>>;

export const NONE: readonly Finding[] = [];
const FOUND: readonly Finding[] = [{}];

export const when = (isSo: boolean | undefined): readonly Finding[] => (isSo ? FOUND : NONE);
export const say = (detail: string, remedy: string): ObstacleWords => ({ detail, remedy });
export const are = (state: string): Predicates => [`is ${state}`, `are ${state}`];
export const doNot = (act: string): Predicates => [`does not ${act}`, `do not ${act}`];
