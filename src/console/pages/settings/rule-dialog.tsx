import type { JSX } from "preact";
import { Effect, PolicyService } from "../../../gen/caproute/v1/policy_pb.js";
import { SelectField, TextField } from "../../ui/field.js";
import { ListField } from "../../ui/form/fields.js";
import { Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import type { DialogProps } from "./named-list.js";

const RULE = resource(
  PolicyService.method.getRule,
  (ruleName) => ({ ruleName }),
  ({ rule }) => rule,
);
const EFFECTS = [
  ["ALLOW", "Allow"],
  ["DENY", "Deny"],
] as const;

export function RuleDialog({ name, onClose }: DialogProps): JSX.Element {
  return (
    <Form
      kind="rule"
      resource={RULE}
      name={name}
      valuesOf={(rule) => ({
        name: rule?.name ?? "",
        effect: Effect[rule?.effect ?? Effect.ALLOW],
        principals: rule?.principals ?? [],
        capabilities: rule?.capabilities ?? [],
        groups: rule?.groups ?? [],
      })}
      method={PolicyService.method.putRule}
      request={(values, { etag, createOnly }) => ({
        rule: { ...values, name: values.name.trim(), effect: Effect[values.effect as keyof typeof Effect], etag },
        createOnly,
      })}
      onClose={onClose}
    >
      {({ bind }) => (
        <>
          <div class="columns">
            <TextField label="Name" required disabled={Boolean(name)} {...bind("name")} />
            <SelectField label="Effect" options={EFFECTS} {...bind("effect")} />
          </div>
          <p class="muted">
            Patterns, apart by lines or commas. A <code>*</code> stands for any text.
          </p>
          <ListField
            label="Principals"
            help="Whose work it covers."
            placeholder="tenant:*"
            required
            {...bind("principals")}
          />
          <ListField
            label="Capabilities"
            help="What they ask for."
            placeholder="tool:github/*"
            rows={3}
            required
            {...bind("capabilities")}
          />
          <ListField
            label="Groups"
            help="The agents that would do it."
            placeholder="prod-*"
            required
            {...bind("groups")}
          />
        </>
      )}
    </Form>
  );
}
