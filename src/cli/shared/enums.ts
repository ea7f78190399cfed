import type { DescEnum } from "@bufbuild/protobuf";
import { looseKey } from "../../files/spelling.js";

/** A value as people read it: `OBSTACLE_KIND_AT_CAPACITY` is "at capacity". A newer server's value shows as its number. */
export function enumWord(schema: DescEnum, value: number): string {
  return schema.value[value]?.localName.toLowerCase().replaceAll("_", " ") ?? String(value);
}

export function enumWords(schema: DescEnum): string[] {
  return schema.values.filter(({ number }) => number !== 0).map(({ localName }) => localName.toLowerCase());
}

/** Reads a value with or without its prefix, in any case. UNSPECIFIED is never meant. */
export function readEnum(schema: DescEnum, text: string): number | undefined {
  const key = looseKey(text);
  return schema.values.find(
    ({ number, name, localName }) => number !== 0 && [name, localName].map(looseKey).includes(key),
  )?.number;
}
