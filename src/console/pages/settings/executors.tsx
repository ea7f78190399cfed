import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { go, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { useQuery } from "../../data/use-query.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { Empty, Notice, ProblemNotice } from "../../ui/loaded.js";
import { Badge, Chips, StoredLink } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { type EditorProps, useSaved } from "../../ui/saved.js";
import { PagedTable } from "../../ui/table.js";
import { ExecutorDialog } from "./executor-dialog.js";

const edit = (name?: string): void => go(["settings", "executors"], { edit: name }, { replace: true });

export function Executors({ query }: Place): JSX.Element {
  const { api, isAdmin } = useSession();
  const pages = usePages((pageToken, call) => api.catalog.listExecutors({ pageToken }, call), []);
  const [adding, setAdding] = useState(false);
  const [warnings, onSaved] = useSaved(pages.reload);
  const wanted = query.get("edit");
  function close(): void {
    setAdding(false);
    if (wanted) edit();
    pages.reload();
  }
  return (
    <>
      {warnings}
      {wanted && <Opened key={wanted} name={wanted} onSaved={onSaved} onClose={close} />}
      <Card
        flush
        title="Executors"
        lead="The places where agents run, and the credentials that each has."
        actions={<AdminButton label="New executor" onClick={() => setAdding(true)} />}
      >
        <PagedTable
          label="Executors"
          pages={pages}
          rowsOf={(page) => page.executors}
          keyOf={({ name }) => name}
          empty={<Empty title="No executors yet">Add one to offer only the agents whose credentials it has.</Empty>}
          columns={[
            { title: "Name", cell: ({ name }) => <strong>{name}</strong> },
            {
              title: "Kind",
              kind: "tight",
              cell: ({ remote }) => <Badge tone={remote ? "info" : "plain"}>{remote ? "remote" : "local"}</Badge>,
            },
            {
              title: "Credentials",
              cell: ({ credentials }) =>
                credentials.length > 0 ? <Chips items={credentials} /> : <span class="muted">none</span>,
            },
            {
              title: "Settings",
              cell: ({ settingsUrl }) => settingsUrl !== "" && <StoredLink url={settingsUrl}>{settingsUrl}</StoredLink>,
            },
            isAdmin && {
              title: "Actions",
              kind: "actions",
              cell: ({ name, etag }) => (
                <>
                  <RowButton label="Edit" subject={`executor ${name}`} onClick={() => edit(name)} />
                  <ConfirmButton
                    label="Delete"
                    subject={`executor ${name}`}
                    write={() => api.catalog.deleteExecutor({ executorName: name, etag }).finally(pages.reload)}
                  >
                    <p>New work cannot name it, and work that waits on it counts it as having no credentials.</p>
                  </ConfirmButton>
                </>
              ),
            },
          ]}
        />
      </Card>
      {adding && <ExecutorDialog onSaved={onSaved} onClose={close} />}
    </>
  );
}

/** The executor that the address names, which may be on any page of the list. */
function Opened({ name, ...editor }: EditorProps & { name: string }): JSX.Element {
  const { api, isAdmin } = useSession();
  const { data, problem } = useQuery((call) => api.catalog.getExecutor({ executorName: name }, call), [name]);
  if (problem?.reason === "EXECUTOR_NOT_FOUND")
    return <Notice tone="warn">There is no executor named "{name}".</Notice>;
  if (!data?.executor) return <ProblemNotice problem={problem} />;
  if (!isAdmin) return <Notice>Only an admin can change the credentials of {data.executor.name}.</Notice>;
  return <ExecutorDialog executor={data.executor} {...editor} />;
}
