// A preference's tier as one argument: `writer@1.*=9,writer@2.*=1,spill-after=30s`.
import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationMs } from "@bufbuild/protobuf/wkt";
import { InvalidArgumentError } from "commander";
import { looseKey } from "../../files/spelling.js";
import type { Tier, TierSchema } from "../../gen/caproute/v1/policy_pb.js";
import { durationText, optionalDuration } from "../../sdk/duration.js";
import { parseDuration } from "./arguments.js";

export type TierFields = MessageInitShape<typeof TierSchema>;

const TARGET = /^(?=[^=])([^@=]*)(?:@([^=]+))?(?:=(\d{1,9}))?$/;

export function collectTier(text: string, earlier: readonly TierFields[] = []): TierFields[] {
  const targets = [];
  let spillAfter: number | undefined;
  for (const part of text.split(",").map((entry) => entry.trim())) {
    const [key = "", ...value] = part.split("=");
    if (looseKey(key) === "spillafter") {
      spillAfter = parseDuration(value.join("="));
      continue;
    }
    const [matched, group, version, weight] = TARGET.exec(part) ?? [];
    if (!matched)
      throw new InvalidArgumentError("Write GROUP[@VERSION][=WEIGHT] or spill-after=DURATION, with commas between.");
    targets.push({ group, version, weight: weight === undefined ? undefined : Number(weight) });
  }
  return [...earlier, { targets, spillAfter: optionalDuration(spillAfter) }];
}

export function tierText({ targets, spillAfter }: Tier): string {
  const isSplit = targets.some(({ weight = 1 }) => weight !== 1);
  const parts = targets.map(
    ({ group, version, weight = 1 }) => (group || "*") + (version && `@${version}`) + (isSplit ? `=${weight}` : ""),
  );
  return [...parts, ...(spillAfter ? [`spill-after=${durationText(durationMs(spillAfter))}`] : [])].join(", ");
}
