import type { JSX } from "preact";
import { type Connection, Provider, TriggerService } from "../../../gen/caproute/v1/trigger_pb.js";
import { SelectField, TextField } from "../../ui/field.js";
import { DurationField, durationOf, ListField } from "../../ui/form/fields.js";
import { Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import { Notice } from "../../ui/loaded.js";

export const PROVIDERS = [
  [String(Provider.GITHUB), "GitHub"],
  [String(Provider.STANDARD_WEBHOOKS), "Standard Webhooks"],
] as const;

const CONNECTION = resource(
  TriggerService.method.getConnection,
  (connectionName) => ({ connectionName }),
  ({ connection }) => connection,
);

interface Props {
  /** One to edit, or a request to supply. Undefined for a new one. */
  readonly name: string | undefined;
  /** The source has yet to be given this connection's secret. */
  onSecretSet(connection: Connection | undefined): void;
  onClose(): void;
}

export function ConnectionDialog({ name, onSecretSet, onClose }: Props): JSX.Element {
  return (
    <Form
      kind="connection"
      resource={CONNECTION}
      name={name}
      title={name && `Connection ${name}`}
      secrets={["secret"]}
      valuesOf={(stored) => ({
        name: stored?.name ?? "",
        provider: String(stored?.provider ?? Provider.GITHUB),
        secret: "",
        secretOverlap: "",
        allowedPrincipals: stored?.pending ? [stored.requester] : (stored?.allowedPrincipals ?? []),
      })}
      method={TriggerService.method.putConnection}
      request={({ name, provider, secret, secretOverlap, allowedPrincipals }, { etag, createOnly }) => ({
        connection: {
          name: name.trim(),
          provider: Number(provider),
          secret,
          secretOverlap: secret ? durationOf(secretOverlap) : undefined,
          allowedPrincipals,
          etag,
        },
        createOnly,
      })}
      onSaved={({ connection }, { secret }) => secret && onSecretSet(connection)}
      onClose={onClose}
    >
      {({ values, stored, bind }) => {
        const hasSecret = stored !== undefined && !stored.pending;
        return (
          <>
            {stored?.pending && (
              <Notice>
                {stored.requester} asks: {stored.requestReason}
              </Notice>
            )}
            <div class="columns">
              <TextField label="Name" required disabled={Boolean(name)} {...bind("name")} />
              <SelectField label="Source" options={PROVIDERS} disabled={Boolean(name)} {...bind("provider")} />
            </div>
            <TextField
              label={hasSecret ? "New signing secret" : "Signing secret"}
              type="password"
              required={!hasSecret}
              help={
                hasSecret
                  ? "Leave it empty to keep the present one."
                  : "What the source signs with. It is never shown again."
              }
              {...bind("secret")}
            />
            {hasSecret && values.secret && (
              <DurationField
                label="Overlap"
                placeholder="1h"
                help="How long the present secret stays good, up to 7d. Empty means that its events are refused at once."
                {...bind("secretOverlap")}
              />
            )}
            <ListField
              label="Allowed principals"
              help="Patterns of those whose subscriptions may use it. Admins always may."
              {...bind("allowedPrincipals")}
            />
          </>
        );
      }}
    </Form>
  );
}
