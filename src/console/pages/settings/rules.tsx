import type { JSX } from "preact";
import { Effect, PolicyService } from "../../../gen/caproute/v1/policy_pb.js";
import { go, type Place } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { usePages } from "../../data/use-pages.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { SearchBox } from "../../ui/field.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, wordsOf } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { PagedTable } from "../../ui/table.js";
import { RuleDialog } from "./rule-dialog.js";

export function Rules({ query }: Place): JSX.Element {
  const { api, isAdmin } = useSession();
  const search = query.get("q") ?? "";
  const pages = usePages((pageToken, call) => api.policy.listRules({ pageToken, query: search }, call), [search], {
    delayMs: 150,
  });
  const editing = useEditing();
  const find = (q: string): void => go(["settings", "rules"], { q }, { replace: true });
  function close(): void {
    editing.close();
    pages.reload();
  }
  return (
    <>
      <Card
        flush
        title="Rules"
        lead="Work needs a rule that allows it, and none that denies it."
        actions={
          <>
            <SearchBox label="Search rules" value={search} onValue={find} />
            <AdminButton label="New rule" onClick={editing.add} />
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
                  <RowButton label="Edit" subject={`rule ${rule.name}`} onClick={() => editing.edit(rule.name)} />
                  <ConfirmButton
                    label="Delete"
                    subject={`rule ${rule.name}`}
                    method={PolicyService.method.deleteRule}
                    request={{ ruleName: rule.name, etag: rule.etag }}
                    onDone={pages.reload}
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
      {editing.isOpen && <RuleDialog name={editing.name} onClose={close} />}
    </>
  );
}
