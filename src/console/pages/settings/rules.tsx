import type { JSX } from "preact";
import { Effect, PolicyService } from "../../../gen/caproute/v1/policy_pb.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { Empty } from "../../ui/loaded.js";
import { Badge, Chips, wordsOf } from "../../ui/marks.js";
import { NamedList } from "./named-list.js";
import { RuleDialog } from "./rule-dialog.js";

export function Rules(): JSX.Element {
  return (
    <NamedList
      kind="rule"
      label="Rules"
      lead="Work needs a rule that allows it, and none that denies it."
      method={PolicyService.method.listRules}
      rowsOf={(page) => page.rules}
      filters={[{ kind: "text", name: "q", label: "Search rules", placeholder: "Part of a name or pattern" }]}
      empty={<Empty title="No rules yet">Nothing is routed until an admin adds a rule that allows it.</Empty>}
      columns={[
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
      ]}
      Dialog={RuleDialog}
      deleter={({ name, effect, etag }) => (
        <ConfirmButton
          label="Delete"
          subject={`rule ${name}`}
          method={PolicyService.method.deleteRule}
          request={{ ruleName: name, etag }}
        >
          <p>
            {effect === Effect.ALLOW
              ? "Work that only this rule allows is refused from now on, and running work at its next renewal."
              : "What it denies becomes possible wherever another rule allows it."}
          </p>
        </ConfirmButton>
      )}
    />
  );
}
