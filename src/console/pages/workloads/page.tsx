import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Workload } from "../../../gen/caproute/v1/catalog_pb.js";
import { go, hrefOf, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { LIVE } from "../../data/use-query.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { SearchBox } from "../../ui/field.js";
import { Empty } from "../../ui/loaded.js";
import { Card, Page } from "../../ui/page.js";
import { useSaved } from "../../ui/saved.js";
import { PagedTable } from "../../ui/table.js";
import { Coverage, Takers } from "./coverage.js";
import { WorkloadDialog } from "./workload-dialog.js";
import "./workloads.css";

function Name({ workload: { name, requirement, description } }: { workload: Workload }): JSX.Element {
  return (
    <>
      <strong>{name}</strong> <code class="chip">{requirement}</code>
      {description && <p class="muted">{description}</p>}
    </>
  );
}

export function WorkloadsPage({ query }: Place): JSX.Element {
  const { api, isAdmin, mayDispatch } = useSession();
  const search = query.get("q") ?? "";
  const [editing, setEditing] = useState<{ workload?: Workload }>();
  const pages = usePages(
    (pageToken, call) => api.catalog.listWorkloads({ query: search, pageToken, pageSize: 25 }, call),
    [search],
    { ...LIVE, delayMs: 120 },
  );
  const [warnings, onSaved] = useSaved(pages.reload);
  function actionsOn(workload: Workload): JSX.Element {
    const { name, workloadId, etag } = workload;
    const remove = (): Promise<void> =>
      api.catalog.deleteWorkload({ workloadId, etag }).then(() => onSaved({ warnings: [] }));
    return (
      <>
        <a class="button small" aria-label={`Run ${name}`} href={hrefOf(["new-task"], { workload: workloadId })}>
          Run
        </a>
        {isAdmin && (
          <>
            <RowButton label="Edit" subject={name} onClick={() => setEditing({ workload })} />
            <ConfirmButton label="Delete" subject={name} write={remove}>
              <p>Its tasks, and the agents that declare it, are left alone.</p>
            </ConfirmButton>
          </>
        )}
      </>
    );
  }
  function close(): void {
    setEditing(undefined);
    pages.reload();
  }
  const create = <AdminButton label="New workload" onClick={() => setEditing({})} />;
  const find = (q: string): void => go(["workloads"], { q }, { replace: true });
  const empty = search ? (
    <Empty title="No workload matches">Search by name or requirement.</Empty>
  ) : (
    <Empty title="No workloads yet">Once an admin names an action, report or job, this shows who can take it.</Empty>
  );
  return (
    <Page title="Workloads" lead="The named kinds of work, and who can take each." actions={create}>
      {warnings}
      <Card flush title="Catalog" actions={<SearchBox label="Search workloads" value={search} onValue={find} />}>
        <PagedTable
          label="Workloads"
          pages={pages}
          rowsOf={(page) => page.workloads}
          keyOf={(workload) => workload.workloadId}
          empty={empty}
          columns={[
            { title: "Workload", cell: (workload) => <Name workload={workload} /> },
            { title: "Taken by", cell: (workload) => <Takers workload={workload} /> },
            mayDispatch && { title: "Actions", kind: "actions", cell: actionsOn },
          ]}
        />
      </Card>
      <Coverage workloads={pages.data?.workloads ?? []} />
      {editing && <WorkloadDialog workload={editing.workload} onSaved={onSaved} onClose={close} />}
    </Page>
  );
}
