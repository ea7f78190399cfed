const FORMAT = /^(?!ff)([0-9a-f]{2})-((?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16})-([0-9a-f]{2})(-[^,]*)?$/;

/** A W3C `traceparent` header in version 00. The standard has a bad one ignored, so that tracing never fails a call. */
export function traceparentOf(header: string | undefined): string | undefined {
  const match = header && FORMAT.exec(header);
  if (!match) return undefined;
  const [, version, ids, flags = "", rest] = match;
  if (version === "00") return rest === undefined ? header : undefined;
  // Of a later version, only the ids and the sampled bit are sure to mean the same.
  return `00-${ids}-0${Number.parseInt(flags, 16) & 1}`;
}
