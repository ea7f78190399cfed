import type { JSX } from "preact";
import { TokenService } from "../../../gen/caproute/v1/token_pb.js";
import { TextField } from "../../ui/field.js";
import { ListField, TimeField, textOfTime, timeOf } from "../../ui/form/fields.js";
import { Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import { Notice } from "../../ui/loaded.js";
import { claimLines, claimsFault, claimsIn } from "./claims.js";
import type { DialogProps } from "./named-list.js";
import { TermFields, termsOf, termValues, useCaller } from "./terms.js";

const BINDING = resource(
  TokenService.method.getBinding,
  (bindingName) => ({ bindingName }),
  ({ binding }) => binding,
);

export function OwnBindingNotice({ name }: { name: string | undefined }): JSX.Element | null {
  const { binding } = useCaller();
  return name && binding === name ? (
    <Notice tone="warn">Your own role comes from this binding, so you may lose it.</Notice>
  ) : null;
}

export function BindingDialog({ name, onClose }: DialogProps): JSX.Element {
  return (
    <Form
      kind="binding"
      resource={BINDING}
      name={name}
      valuesOf={(binding) => ({
        name: binding?.name ?? "",
        issuer: binding?.issuer ?? "",
        claims: claimLines(binding?.claims),
        ...termValues(binding),
        expireTime: textOfTime(binding?.expireTime),
      })}
      method={TokenService.method.putBinding}
      request={(values, { etag, createOnly, stored }) => ({
        binding: {
          name: values.name.trim(),
          issuer: values.issuer.trim(),
          claims: claimsIn(values.claims, stored?.claims),
          ...termsOf(values),
          // The hour that comes twice in autumn has one text for two times.
          expireTime:
            values.expireTime === textOfTime(stored?.expireTime) ? stored?.expireTime : timeOf(values.expireTime),
          etag,
        },
        createOnly,
      })}
      onClose={onClose}
    >
      {(fields) => (
        <>
          <OwnBindingNotice name={fields.stored?.name} />
          {!name && <TextField label="Name" required help="Bindings are tried by name." {...fields.bind("name")} />}
          <TextField label="Issuer" required code placeholder="https://login.example.com" {...fields.bind("issuer")} />
          <ListField
            label="Claims"
            help="One name=pattern a line, all of which must match. A * stands for any text."
            placeholder="groups=platform"
            required
            byLines
            fault={claimsFault(fields.values.claims)}
            {...fields.bind("claims")}
          />
          <TermFields fields={fields} help="Whom they act as, such as user:{sub}." />
          <TimeField label="Expires" help="Empty means never." {...fields.bind("expireTime")} />
        </>
      )}
    </Form>
  );
}
