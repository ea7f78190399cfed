import type { JSX } from "preact";
import { CatalogService, type Workload } from "../../../gen/caproute/v1/catalog_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { type Filter, List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { Page } from "../../ui/page.js";
import { Coverage, Takers } from "./coverage.js";
import { FLOWS, WorkloadDialog } from "./workload-dialog.js";
import "./workloads.css";

const FILTERS: readonly Filter[] = [
  { kind: "text", name: "q", label: "Search workloads", placeholder: "Name or requirement" },
  { kind: "choice", name: "flow", label: "Show", options: [["", "any flow"], ...FLOWS] },
];

function Name({ workload: { name, requirement, description } }: { workload: Workload }): JSX.Element {
  return (
    <>
      <strong>{name}</strong> <code class="chip">{requirement}</code>
      {description && <p class="muted">{description}</p>}
    </>
  );
}

export function WorkloadsPage(): JSX.Element {
  const { isAdmin, mayDispatch } = useSession();
  const editing = useEditing();
  const actionsOn = ({ name, workloadId, etag, requirement }: Workload): JSX.Element => (
    <>
      <a class="button small" aria-label={`Run ${name}`} href={hrefOf(["new-task"], { workload: workloadId })}>
        Run
      </a>
      {isAdmin && (
        <>
          <RowButton label="Edit" subject={name} onClick={() => editing.edit(workloadId)} />
          <ConfirmButton
            label="Delete"
            subject={name}
            method={CatalogService.method.deleteWorkload}
            request={{ workloadId, etag }}
          >
            <p>
              Its tasks, and the agents that declare <code>{requirement}</code>, are left alone.
            </p>
          </ConfirmButton>
        </>
      )}
    </>
  );
  return (
    <Page
      title="Workloads"
      lead="The named kinds of work, and who can take each."
      actions={<AdminButton label="New workload" onClick={editing.add} />}
    >
      <List
        label="Workloads"
        method={CatalogService.method.listWorkloads}
        request={{ pageSize: 25 }}
        filters={FILTERS}
        rowsOf={(page) => page.workloads}
        keyOf={(workload) => workload.workloadId}
        empty={
          <Empty title="No workloads yet">
            Once an admin names an action, report or job, this shows who can take it.
          </Empty>
        }
        columns={[
          { title: "Workload", cell: (workload) => <Name workload={workload} /> },
          { title: "Taken by", cell: (workload) => <Takers workload={workload} /> },
          mayDispatch && { title: "Actions", kind: "actions", cell: actionsOn },
        ]}
        below={({ workloads }) => <Coverage workloads={workloads} />}
      />
      {isAdmin && editing.isOpen && <WorkloadDialog id={editing.name} onClose={editing.close} />}
    </Page>
  );
}
