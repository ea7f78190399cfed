import type { Agent } from "../fleet/agent.js";
import type { Quota } from "../fleet/quota.js";
import type { EjectedRow } from "../fleet/scorecards.js";
import type { Inquiry, Lack, Shortfall } from "./inquiry.js";

/** The particulars of one obstacle. */
export interface Finding extends Partial<Lack> {
  readonly ejected?: EjectedRow;
  readonly quota?: Quota;
  readonly shortfall?: Shortfall;
}

/** What an obstacle's words name, for programs, as the contract's `Obstacle` has it. It tells no more than the words. */
export interface Particulars {
  readonly principal?: string | undefined;
  readonly rule?: string;
  readonly scopeGroup?: string;
  readonly switchName?: string;
  readonly credentials?: string[];
  readonly neededLimit?: number;
  readonly fittingCosts?: Record<string, number>;
  readonly awaitedTier?: number;
}

export interface ObstacleWords {
  readonly detail: string;
  /** What would remove it, in the imperative. */
  readonly remedy: string;
  readonly particulars: Particulars;
}

/** Over all the agents of a refusal: whose authority was lacking, whose delegation scope, and which quotas. */
export interface Lacking {
  readonly principals: ReadonlySet<string>;
  readonly scopes: ReadonlySet<string>;
  readonly quotas: ReadonlySet<Quota>;
}

type Predicates = readonly [one: string, several: string];

/** All there is to one kind of obstacle. */
export interface Check {
  /** Its name in the contract, where that is not its own. */
  readonly shownAs?: "OVER_QUOTA";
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
export const say = (detail: string, remedy: string, particulars: Particulars = {}): ObstacleWords => ({
  detail,
  remedy,
  particulars,
});
export const are = (state: string): Predicates => [`is ${state}`, `are ${state}`];
export const doNot = (act: string): Predicates => [`does not ${act}`, `do not ${act}`];
/** A task waits unless it is told not to. */
export const howToWait = ({ route }: Inquiry): string => (route.forTask ? "" : " (give the request a maximum wait)");
