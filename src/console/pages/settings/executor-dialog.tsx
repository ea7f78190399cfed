import type { JSX } from "preact";
import { CatalogService } from "../../../gen/caproute/v1/catalog_pb.js";
import { CheckField, TextField } from "../../ui/field.js";
import { ListField } from "../../ui/form/fields.js";
import { Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import type { DialogProps } from "./named-list.js";

const EXECUTOR = resource(
  CatalogService.method.getExecutor,
  (executorName) => ({ executorName }),
  ({ executor }) => executor,
);

export function ExecutorDialog({ name, onClose }: DialogProps): JSX.Element {
  return (
    <Form
      kind="executor"
      resource={EXECUTOR}
      name={name}
      valuesOf={(executor) => ({
        name: executor?.name ?? "",
        credentials: executor?.credentials ?? [],
        remote: executor?.remote ?? true,
        settingsUrl: executor?.settingsUrl ?? "",
      })}
      method={CatalogService.method.putExecutor}
      request={(values, { etag, createOnly }) => ({
        executor: { ...values, name: values.name.trim(), etag },
        createOnly,
      })}
      onClose={onClose}
    >
      {({ bind }) => (
        <>
          {!name && <TextField label="Name" required {...bind("name")} />}
          <ListField
            label="Credentials"
            help="Apart by lines or commas. Names only, never the secrets."
            rows={3}
            {...bind("credentials")}
          />
          <CheckField label="Remote: agents that need a credential must find one here" {...bind("remote")} />
          <TextField
            label="Settings address"
            help="Optional. Where people are sent to add a credential."
            placeholder="https://"
            {...bind("settingsUrl")}
          />
        </>
      )}
    </Form>
  );
}
