export const PRODUCERS = 128;
export const CONCURRENCY = 64;

export interface Payload {
  /** Tasks are numbered from 0, so that the worker can tell whether each ran once. */
  readonly n: number;
}

/** Resolves when the task is stored, or with `runTask` when it has succeeded. */
export type Send = (payload: Payload) => Promise<unknown>;

/** How a process reaches its system. */
export interface Access {
  /** A caproute server, or a peer's database. */
  readonly url: string;
  readonly token?: string;
  readonly protocol?: "connect" | "grpc";
  /** The program of the build whose SDK is used. */
  readonly cli?: string;
}

/** The two ends of a task queue. Each runs in a process of its own, and the worker starts first. */
export interface System {
  producer(access: Access): Promise<Send>;
  worker(access: Access, handle: (payload: Payload) => void): Promise<void>;
}
