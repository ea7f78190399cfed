import type { JSX } from "preact";
import { Effect, type Rule } from "../../../gen/caproute/v1/policy_pb.js";
import { linesOf } from "../../data/entries.js";
import { useSession } from "../../data/session.js";
import { useForm } from "../../data/use-form.js";
import { Dialog } from "../../ui/dialog.js";
import { SelectField, TextField } from "../../ui/field.js";
import type { EditorProps } from "../../ui/saved.js";

export function RuleDialog({ rule, onSaved, onClose }: EditorProps & { rule: Rule | undefined }): JSX.Element {
  const { api } = useSession();
  const { values, bind, action, problemShown } = useForm({
    name: rule?.name ?? "",
    effect: String(rule?.effect ?? Effect.ALLOW),
    principals: rule?.principals.join("\n") ?? "",
    capabilities: rule?.capabilities.join("\n") ?? "",
    groups: rule?.groups.join("\n") ?? "",
  });
  async function write(): Promise<void> {
    const edited = {
      name: values.name.trim(),
      effect: Number(values.effect),
      principals: linesOf(values.principals),
      capabilities: linesOf(values.capabilities),
      groups: linesOf(values.groups),
    };
    onSaved(await api.policy.putRule({ rule: { ...edited, etag: rule?.etag }, createOnly: !rule }));
  }
  return (
    <Dialog
      title={rule ? `Edit rule ${rule.name}` : "New rule"}
      submit={{ label: "Save", action, write }}
      problemShown={problemShown}
      onClose={onClose}
    >
      <div class="columns">
        <TextField label="Name" required disabled={Boolean(rule)} {...bind("name")} />
        <SelectField
          label="Effect"
          options={[
            [String(Effect.ALLOW), "Allow"],
            [String(Effect.DENY), "Deny"],
          ]}
          {...bind("effect")}
        />
      </div>
      <p class="muted">
        One pattern a line. A <code>*</code> stands for any text.
      </p>
      <TextField
        label="Principals"
        help="Whose work it covers."
        placeholder="tenant:*"
        rows={2}
        code
        required
        {...bind("principals")}
      />
      <TextField
        label="Capabilities"
        help="What they ask for."
        placeholder="tool:github/*"
        rows={3}
        code
        required
        {...bind("capabilities")}
      />
      <TextField
        label="Groups"
        help="The agents that would do it."
        placeholder="prod-*"
        rows={2}
        code
        required
        {...bind("groups")}
      />
    </Dialog>
  );
}
