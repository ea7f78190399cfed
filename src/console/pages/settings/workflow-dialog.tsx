import type { JSX } from "preact";
import { CatalogService } from "../../../gen/caproute/v1/catalog_pb.js";
import { TextField } from "../../ui/field.js";
import { Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import type { DialogProps } from "./named-list.js";

const WORKFLOW = resource(
  CatalogService.method.getWorkflow,
  (workflowName) => ({ workflowName }),
  ({ workflow }) => workflow,
);

export function WorkflowDialog({ name, onClose }: DialogProps): JSX.Element {
  return (
    <Form
      kind="workflow"
      resource={WORKFLOW}
      name={name}
      valuesOf={(workflow) => ({ name: workflow?.name ?? "", lockedAgent: workflow?.lockedAgent ?? "" })}
      method={CatalogService.method.putWorkflow}
      request={(values, { etag, createOnly }) => ({
        workflow: { name: values.name.trim(), lockedAgent: values.lockedAgent.trim(), etag },
        createOnly,
      })}
      onClose={onClose}
    >
      {({ bind }) => (
        <>
          {!name && <TextField label="Name" required {...bind("name")} />}
          <TextField
            label="Locked agent"
            help="Optional. The group that its new tasks are pinned to."
            {...bind("lockedAgent")}
          />
        </>
      )}
    </Form>
  );
}
