/** Lets a proxy keep a namespace on one replica without reading bodies. The server never reads it. */
export const NAMESPACE_HEADER = "Caproute-Namespace";

/** Also for a request that leaves its namespace to the token: a proxy would scatter calls that had no header. */
export const UNNAMED = "default";

/** The header's value for a request: its namespace as the server spells it, unless the server would refuse the name. */
export function affinityOf(request: object): string {
  const stated = "namespace" in request && typeof request.namespace === "string" ? request.namespace : "";
  const name = stated.trim().toLowerCase();
  return /^[\w.-]{1,63}$/.test(name) ? name : UNNAMED;
}
