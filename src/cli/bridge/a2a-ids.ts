// To an A2A agent all of a bridge's callers are one user, so whoever could state an id could read that conversation.
// Signatures keep them apart with nothing to remember: any bridge with the key can check one, also after a restart.
import { createHmac, timingSafeEqual } from "node:crypto";

type Kind = "context" | "task";

/** One principal's view of the agent's ids. */
export interface Ids {
  sign(kind: Kind, id: string): string;
  /** The agent's own id, if this principal was given the signed one. */
  open(kind: Kind, signed: string): string | undefined;
  /** The agent's context for a signed id, or for a name that this principal chose. */
  context(stated: string): string;
}

const SIGNATURE_LENGTH = 32;

/** `scope` holds the namespace and the principal. */
export function idsOf(key: string, scope: readonly string[]): Ids {
  const digest = (purpose: string, id: string): string =>
    createHmac("sha256", key)
      .update(JSON.stringify(["caproute bridge", purpose, ...scope, id]))
      .digest("hex")
      .slice(0, SIGNATURE_LENGTH);
  const sign = (kind: Kind, id: string): string => `${id}.${digest(kind, id)}`;

  function open(kind: Kind, signed: string): string | undefined {
    const id = signed.slice(0, -SIGNATURE_LENGTH - 1);
    const [given, expected] = [Buffer.from(signed), Buffer.from(sign(kind, id))];
    return given.length === expected.length && timingSafeEqual(given, expected) ? id : undefined;
  }

  return {
    sign,
    open,
    // Some agents take only a UUID.
    context: (stated) =>
      open("context", stated) ?? digest("name", stated).replace(/(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-"),
  };
}
