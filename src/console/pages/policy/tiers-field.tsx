import type { MessageInitShape } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import type { Tier, TierSchema } from "../../../gen/caproute/v1/policy_pb.js";
import { RowButton } from "../../ui/buttons.js";
import { Field, TextField } from "../../ui/field.js";
import { DurationField, durationOf, NumberField, numberOf, textOfDuration } from "../../ui/form/fields.js";
import { targetText } from "./shares.js";

type TargetValues = Readonly<Record<"group" | "version" | "weight", string>>;

interface TierValues {
  readonly targets: readonly TargetValues[];
  readonly spillAfter: string;
}

const NEW_TARGET: TargetValues = { group: "", version: "", weight: "1" };
const NEW_TIER: TierValues = { targets: [NEW_TARGET], spillAfter: "" };

export function valuesOfTiers(tiers: readonly Tier[] | undefined): readonly TierValues[] {
  return (
    tiers?.map(({ targets, spillAfter }) => ({
      targets: targets.map(({ group, version, weight = 1 }) => ({ group, version, weight: String(weight) })),
      spillAfter: textOfDuration(spillAfter),
    })) ?? [NEW_TIER]
  );
}

export function tiersOf(tiers: readonly TierValues[]): MessageInitShape<typeof TierSchema>[] {
  return tiers.map(({ targets, spillAfter }) => ({
    targets: targets.map((it) => ({ group: it.group.trim(), version: it.version.trim(), weight: numberOf(it.weight) })),
    spillAfter: durationOf(spillAfter),
  }));
}

function describe(tiers: unknown): string {
  const tierText = ({ targets, spillAfter }: TierValues): string =>
    targets.map((target) => `${targetText(target)} (weight ${target.weight || 1})`).join(" and ") +
    (spillAfter && ` for ${spillAfter}`);
  return (tiers as TierValues[]).map(tierText).join("; then ");
}

function TierFields(props: { title: string; tier: TierValues; onTier(tier: TierValues): void }): JSX.Element {
  const { title, tier, onTier } = props;
  const setTargets = (targets: readonly TargetValues[]): void => onTier({ ...tier, targets });
  return (
    <>
      {tier.targets.map((target, at) => {
        const subject = `target ${at + 1} of ${title}`;
        const bind = (name: keyof TargetValues) => ({
          value: target[name],
          onValue: (value: string) => setTargets(tier.targets.with(at, { ...target, [name]: value })),
        });
        return (
          <fieldset key={at} class="policy-target-fields" aria-label={subject}>
            <TextField label="Group" placeholder="any" {...bind("group")} />
            <TextField label="Version" placeholder="any" {...bind("version")} />
            <NumberField label="Weight" max={1_000_000} {...bind("weight")} />
            {tier.targets.length > 1 && (
              <RowButton label="Remove" subject={subject} onClick={() => setTargets(tier.targets.toSpliced(at, 1))} />
            )}
          </fieldset>
        );
      })}
      <div>
        <RowButton
          label="Add a target"
          subject={`to ${title}`}
          onClick={() => setTargets([...tier.targets, NEW_TARGET])}
        />
      </div>
      <DurationField
        label="Spill after"
        help="How long work waits for this tier while it is busy. Empty means not at all."
        value={tier.spillAfter}
        onValue={(spillAfter) => onTier({ ...tier, spillAfter })}
      />
    </>
  );
}

interface Props {
  readonly name: string;
  readonly value: readonly TierValues[];
  readonly error: string | undefined;
  onValue(tiers: readonly TierValues[]): void;
}

/** Order matters in tiers, so two edits of them are a choice and are never merged. */
export function TiersField({ name, value: tiers, error, onValue }: Props): JSX.Element {
  return (
    <Field label="Tiers" name={name} error={error} describe={describe}>
      {(control) => (
        <fieldset {...control} class="stack" aria-label="Tiers" tabIndex={-1}>
          {tiers.map((tier, at) => {
            const title = `tier ${at + 1}`;
            const others = tiers.toSpliced(at, 1);
            return (
              <fieldset key={at} class="policy-tier stack" aria-label={title}>
                <div class="heading">
                  <h3>Tier {at + 1}</h3>
                  <div class="row">
                    {at > 0 && (
                      <RowButton
                        label="Move up"
                        subject={title}
                        onClick={() => onValue(others.toSpliced(at - 1, 0, tier))}
                      />
                    )}
                    {others.length > 0 && <RowButton label="Remove" subject={title} onClick={() => onValue(others)} />}
                  </div>
                </div>
                <TierFields title={title} tier={tier} onTier={(changed) => onValue(tiers.with(at, changed))} />
              </fieldset>
            );
          })}
          <div>
            <button type="button" class="small" onClick={() => onValue([...tiers, NEW_TIER])}>
              Add a tier
            </button>
          </div>
        </fieldset>
      )}
    </Field>
  );
}
