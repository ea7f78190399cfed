export type Role = "ADMIN" | "VIEWER" | "CALLER" | "AGENT";

/** Who is calling. */
export interface Caller {
  readonly role: Role;
  readonly principal: string;
  /** The one namespace that it may use, or undefined for all. */
  readonly namespace: string | undefined;
}

/** Everyone, under `--auth none`. */
export const ANONYMOUS: Caller = { role: "ADMIN", principal: "anonymous", namespace: undefined };

/** Whether it sees only what is its own, and only the groups that the rules open to it. */
export function isRestricted({ role }: Caller): boolean {
  return role === "CALLER" || role === "AGENT";
}
