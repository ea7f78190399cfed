import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Effect, type Rule } from "../../../gen/caproute/v1/policy_pb.js";
import { go, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/dialog.js";
import { SearchBox } from "../../ui/field.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { useSaved } from "../../ui/saved.js";
import { PagedTable } from "../../ui/table.js";
import { RuleDialog } from "./rule-dialog.js";

export function Rules({ query }: Place): JSX.Element {
  const { api, isAdmin } = useSession();
  const search = query.get("q") ?? "";
  const pages = usePages((pageToken, call) => api.policy.listRules({ pageToken, query: search }, call), [search], {
    delayMs: 150,
  });
  const [editing, setEditing] = useState<{ rule?: Rule }>();
  const [warnings, onSaved] = useSaved(pages.reload);
  const find = (q: string): void => go(["settings", "rules"], { q }, { replace: true });
  function close(): void {
    setEditing(undefined);
    pages.reload();
  }
  return (
    <>
      {warnings}
      <Card
        flush
        title="Rules"
        lead="Work needs a rule that allows it, and none that denies it."
        actions={
          <>
            <SearchBox label="Search rules" value={search} onValue={find} />
            <AdminButton label="New rule" onClick={() => setEditing({})} />
          </>
        }
      >
        <PagedTable
          label="Rules"
          pages={pages}
          rowsOf={(page) => page.rules}
          keyOf={(rule) => rule.name}
          empty={
            search ? (
              <Empty title="No rule matches">Try part of a name or of a pattern.</Empty>
            ) : (
              <Empty title="No rules yet">Nothing is routed until an admin adds a rule that allows it.</Empty>
            )
          }
          columns={[
            { title: "Name", cell: ({ name }) => <strong>{name}</strong> },
            {
              title: "Effect",
              kind: "tight",
              cell: ({ effect }) => (
                <Badge tone={effect === Effect.ALLOW ? "good" : "bad"}>{wordsOf(Effect[effect])}</Badge>
              ),
            },
            { title: "Principals", cell: ({ principals }) => <Chips items={principals} most={8} /> },
            { title: "Capabilities", cell: ({ capabilities }) => <Chips items={capabilities} most={8} /> },
            { title: "Groups", cell: ({ groups }) => <Chips items={groups} most={8} /> },
            isAdmin && {
              title: "Actions",
              kind: "actions",
              cell: (rule) => (
                <>
                  <RowButton label="Edit" subject={`rule ${rule.name}`} onClick={() => setEditing({ rule })} />
                  <ConfirmButton
                    label="Delete"
                    subject={`rule ${rule.name}`}
                    write={() => api.policy.deleteRule({ ruleName: rule.name, etag: rule.etag }).finally(pages.reload)}
                  >
                    <p>
                      {rule.effect === Effect.ALLOW
                        ? "Work that only this rule allows is refused from now on, and running work at its next renewal."
                        : "What it denies becomes possible wherever another rule allows it."}
                    </p>
                  </ConfirmButton>
                </>
              ),
            },
          ]}
        />
      </Card>
      {editing && <RuleDialog rule={editing.rule} onSaved={onSaved} onClose={close} />}
    </>
  );
}
