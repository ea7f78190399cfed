/** One caller's unit of work. It answers with how many cycles it completed; a refusal completes none. */
export type Cycle = () => Promise<number>;

/** A running system under load. */
export interface Contestant {
  readonly name: string;
  readonly callers: number;
  readonly cycle: Cycle;
  /** Other traffic, which flows only in this contestant's rounds. */
  readonly beside?: readonly SideLoad[];
}

/** Calls that are sent at a steady rate, whether or not the earlier ones have been answered. */
export interface SideLoad {
  /** Sends for that long, then waits for the answers. It fails if any call did. */
  run(seconds: number): Promise<void>;
  /** Calls answered in time, for each second that it has run. */
  rate(): number;
}

/** Registers what to undo, in reverse order, when a measure ends or fails. */
export type Defer = (cleanUp: () => unknown) => void;

export interface Schedule {
  readonly rounds: number;
  readonly seconds: number;
  readonly warmUpSeconds: number;
  /** The share of their full size at which the large measures run. */
  readonly scale: number;
  /** How long the soak lasts, and the most leases a second that it asks for. */
  readonly minutes: number;
  readonly rate?: number;
}

export interface Settings extends Schedule {
  /** Where a measure that has a chart writes it. */
  readonly chart?: string;
  /** How long the idle server is watched. */
  readonly idleSeconds: number;
  /** The program of another build, to measure beside this one. */
  readonly baseline?: string;
  /** The cases of the isolation measure to run. Unset means all. */
  readonly cases?: readonly string[];
  /** The contestants of the tasks measure to run. Unset means all. */
  readonly only?: readonly string[];
  /** What the SDKs speak in that measure. */
  readonly protocol: "connect" | "grpc";
  /** Where its processes write their CPU profiles. */
  readonly cpuProf?: string;
}

/** One question that the benchmark answers. It starts what it needs and returns the lines of its report. */
export type Measure = (settings: Settings, defer: Defer) => Promise<string[]>;
