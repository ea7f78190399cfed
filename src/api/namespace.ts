import { canonical } from "../core/capability/normalise.js";
import { invalid, Rejection } from "../core/rejection.js";
import { quote } from "../core/words.js";
import type { Caller } from "./caller.js";

export const DEFAULT_NAMESPACE = "default";

const NAME = /^[a-z0-9][a-z0-9._-]{0,62}$/;

/** The namespace that a request means, which the caller must be allowed. */
export function namespaceOf(stated: string, caller: Caller): string {
  const namespace = canonical(stated) || (caller.namespace ?? DEFAULT_NAMESPACE);
  if (!NAME.test(namespace))
    throw invalid(
      "namespace",
      `${quote(stated)} is not a name; use 1 to 63 letters, digits, "-", "_" or ".", starting with a letter or digit`,
    );
  if ((caller.namespace ?? namespace) !== namespace)
    throw new Rejection(
      "NAMESPACE_NOT_ALLOWED",
      `namespace ${quote(namespace)} is not this token's; leave it out to use ${quote(caller.namespace ?? "")}`,
      { field: "namespace" },
    );
  return namespace;
}
