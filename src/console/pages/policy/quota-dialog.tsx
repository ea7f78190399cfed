import type { JSX } from "preact";
import { PolicyService, QuotaScope } from "../../../gen/caproute/v1/policy_pb.js";
import { SelectField, TextField } from "../../ui/field.js";
import { DurationField, durationOf, ListField, NumberField, numberOf, textOfDuration } from "../../ui/form/fields.js";
import { Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import { CoversFields } from "./covers.js";

const QUOTA = resource(
  PolicyService.method.getQuota,
  (quotaName) => ({ quotaName }),
  ({ quota }) => quota,
);
const SCOPES = [
  ["UNSPECIFIED", "All the work together"],
  ["PRINCIPAL", "Each principal"],
  ["GROUP", "Each group"],
  ["AGENT", "Each agent"],
  ["LABEL", "Each value of a label"],
] as const;
const AMOUNT = { fractions: true, max: 1e11 };

export function QuotaDialog({ name, onClose }: { name: string | undefined; onClose(): void }): JSX.Element {
  return (
    <Form
      kind="quota"
      resource={QUOTA}
      name={name}
      valuesOf={(quota) => ({
        name: quota?.name ?? "",
        limit: String(quota?.limit ?? ""),
        window: textOfDuration(quota?.window),
        unit: quota?.unit ?? "",
        defaultCost: String(quota?.defaultCost ?? ""),
        per: QuotaScope[quota?.per ?? QuotaScope.UNSPECIFIED],
        label: quota?.label ?? "",
        principals: quota?.principals ?? [],
        capabilities: quota?.capabilities ?? [],
        groups: quota?.groups ?? [],
      })}
      method={PolicyService.method.putQuota}
      request={(values, { etag, createOnly }) => ({
        quota: {
          ...values,
          name: values.name.trim(),
          limit: numberOf(values.limit),
          window: durationOf(values.window),
          unit: values.unit.trim(),
          defaultCost: values.unit.trim() ? numberOf(values.defaultCost) : undefined,
          per: QuotaScope[values.per as keyof typeof QuotaScope],
          label: values.per === "LABEL" ? values.label.trim() : "",
          etag,
        },
        createOnly,
      })}
      onClose={onClose}
    >
      {({ bind, values }) => (
        <>
          <TextField label="Name" required disabled={Boolean(name)} {...bind("name")} />
          <div class="columns">
            <NumberField label="Limit" required {...AMOUNT} {...bind("limit")} />
            <DurationField label="Window" help="Such as 1m. Empty limits what runs at once." {...bind("window")} />
            <SelectField label="Counted for" options={SCOPES} {...bind("per")} />
            {values.per === "LABEL" && <TextField label="Label" required {...bind("label")} />}
            <TextField label="Unit" help="Such as tokens. Empty counts leases." {...bind("unit")} />
            {values.unit.trim() && (
              <NumberField
                label="Default cost"
                help="For work that states none. Empty means 1."
                {...AMOUNT}
                {...bind("defaultCost")}
              />
            )}
          </div>
          <CoversFields bind={bind} />
          <ListField label="Groups" help="Where it counts the work. Empty means all." {...bind("groups")} />
        </>
      )}
    </Form>
  );
}
