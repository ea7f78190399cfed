import { fold } from "../core/capability/normalise.js";
import { invalid } from "../core/rejection.js";
import { quote } from "../core/words.js";
import type { Caller } from "./caller.js";

export const DEFAULT_NAMESPACE = "default";

const NAME = /^[a-z0-9][a-z0-9._-]{0,62}$/;

/** The namespace that a request means. */
export function namespaceOf(stated: string, caller: Caller): string {
  const namespace = fold(stated) || (caller.namespace ?? DEFAULT_NAMESPACE);
  if (!NAME.test(namespace))
    throw invalid(
      "namespace",
      `${quote(stated)} is not a name; use 1 to 63 letters, digits, "-", "_" or ".", starting with a letter or digit`,
    );
  return namespace;
}
