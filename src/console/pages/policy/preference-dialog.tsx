import type { JSX } from "preact";
import { PolicyService } from "../../../gen/caproute/v1/policy_pb.js";
import { TextField } from "../../ui/field.js";
import { Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import { CoversFields } from "./covers.js";
import { TiersField, tiersOf, valuesOfTiers } from "./tiers-field.js";

const PREFERENCE = resource(
  PolicyService.method.getPreference,
  (preferenceName) => ({ preferenceName }),
  ({ preference }) => preference,
);

export function PreferenceDialog({ name, onClose }: { name: string | undefined; onClose(): void }): JSX.Element {
  return (
    <Form
      kind="preference"
      resource={PREFERENCE}
      name={name}
      valuesOf={(preference) => ({
        name: preference?.name ?? "",
        principals: preference?.principals ?? [],
        capabilities: preference?.capabilities ?? [],
        tiers: valuesOfTiers(preference?.tiers),
      })}
      method={PolicyService.method.putPreference}
      request={(values, { etag, createOnly }) => ({
        preference: { ...values, name: values.name.trim(), tiers: tiersOf(values.tiers), etag },
        createOnly,
      })}
      onClose={onClose}
    >
      {({ bind }) => (
        <>
          <TextField label="Name" required disabled={Boolean(name)} {...bind("name")} />
          <CoversFields bind={bind} />
          <TiersField {...bind("tiers")} />
        </>
      )}
    </Form>
  );
}
