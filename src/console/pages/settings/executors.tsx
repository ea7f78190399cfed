import type { JSX } from "preact";
import { CatalogService } from "../../../gen/caproute/v1/catalog_pb.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, StoredLink } from "../../ui/marks.js";
import { ExecutorDialog } from "./executor-dialog.js";
import { NamedList } from "./named-list.js";

export function Executors(): JSX.Element {
  return (
    <NamedList
      kind="executor"
      label="Executors"
      lead="The places where agents run, and the credentials that each has."
      method={CatalogService.method.listExecutors}
      rowsOf={(page) => page.executors}
      filters={[{ kind: "text", name: "q", label: "Search executors", placeholder: "Part of a name or credential" }]}
      empty={<Empty title="No executors yet">Add one to offer only the agents whose credentials it has.</Empty>}
      columns={[
        {
          title: "Kind",
          kind: "tight",
          cell: ({ remote }) => <Badge tone={remote ? "info" : "plain"}>{remote ? "remote" : "local"}</Badge>,
        },
        {
          title: "Credentials",
          cell: ({ credentials }) =>
            credentials.length > 0 ? <Chips items={credentials} most={8} /> : <span class="muted">none</span>,
        },
        {
          title: "Settings",
          cell: ({ settingsUrl }) => settingsUrl !== "" && <StoredLink url={settingsUrl}>{settingsUrl}</StoredLink>,
        },
      ]}
      Dialog={ExecutorDialog}
      deleter={({ name, etag }) => (
        <ConfirmButton
          label="Delete"
          subject={`executor ${name}`}
          method={CatalogService.method.deleteExecutor}
          request={{ executorName: name, etag }}
        >
          <p>New work cannot name it, and work that waits on it counts it as having no credentials.</p>
        </ConfirmButton>
      )}
    />
  );
}
