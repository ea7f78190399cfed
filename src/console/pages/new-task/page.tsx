import type { DescMethodUnary } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { CatalogService } from "../../../gen/caproute/v1/catalog_pb.js";
import { type DispatchResponse, TaskService } from "../../../gen/caproute/v1/task_pb.js";
import { entriesOf } from "../../data/entries.js";
import { go, type Place } from "../../data/place.js";
import { jsonOf } from "../../ui/form/fields.js";
import { Form } from "../../ui/form/form.js";
import { Page } from "../../ui/page.js";
import { type Outlook, TaskFields, type TaskValues } from "./task-fields.js";
import "./new-task.css";

export function NewTaskPage({ query }: Place): JSX.Element {
  const workloadId = query.get("workload") ?? "";
  const [outlook, setOutlook] = useState<Outlook>({ canStart: false, agent: "", isWorkload: false });
  const method: DescMethodUnary = outlook.isWorkload ? CatalogService.method.runWorkload : TaskService.method.dispatch;
  return (
    <Page title="New task" lead="Hand a piece of work to an agent that can run it.">
      <div class="card padded task-form">
        <Form
          kind="task"
          name={workloadId}
          submit="Start"
          disabled={!outlook.canStart}
          valuesOf={(): TaskValues => ({
            workloadId,
            requiredCapabilities: "",
            executor: "",
            workflow: "",
            agent: "",
            input: "",
          })}
          method={method}
          request={(values, { requestId }) => ({
            ...values,
            requiredCapabilities: entriesOf(values.requiredCapabilities),
            agent: outlook.agent,
            input: jsonOf(values.input),
            requestId,
          })}
          onSaved={(response) => go(["activity", "tasks", (response as DispatchResponse).task?.taskId ?? ""])}
        >
          {(fields) => <TaskFields fields={fields} onOutlook={setOutlook} />}
        </Form>
      </div>
    </Page>
  );
}
