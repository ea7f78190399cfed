import type { JSX } from "preact";
import { AuditService } from "../../../gen/caproute/v1/audit_pb.js";
import { PolicyService } from "../../../gen/caproute/v1/policy_pb.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { List } from "../../ui/list.js";
import { Empty, ProblemNotice } from "../../ui/loaded.js";
import { Covers } from "./covers.js";
import { PreferenceDialog } from "./preference-dialog.js";
import { Shares } from "./shares.js";

export function Preferences(): JSX.Element {
  const { isAdmin } = useSession();
  const editing = useEditing();
  const { data, problem } = useRead(AuditService.method.countPreferredGrants, {});
  const grants = new Map(data?.preferences.map((counted) => [counted.preferenceName, counted]));
  return (
    <>
      <ProblemNotice problem={problem?.lost ? undefined : problem} />
      <List
        label="Preferences"
        title="Preferences"
        lead="Shares are within a tier. Actual ones are from the latest 2,000 grants, since the preference last changed."
        actions={<AdminButton label="New preference" onClick={editing.add} />}
        method={PolicyService.method.listPreferences}
        filters={[{ kind: "text", name: "q", label: "Search preferences", placeholder: "A name or a pattern" }]}
        rowsOf={(page) => page.preferences}
        keyOf={(preference) => preference.name}
        empty={
          <Empty title="No preferences yet">
            A preference gives a new version part of the work, or tries cheap agents before dear ones.
          </Empty>
        }
        columns={[
          {
            title: "Name",
            cell: (preference) => (
              <>
                <strong>{preference.name}</strong>
                <Covers {...preference} />
              </>
            ),
          },
          {
            title: "Shares",
            cell: ({ name, tiers }) => (
              <>
                <Shares tiers={tiers} grants={grants.get(name)} />
                {data && !grants.has(name) && <p class="muted">No recent grants.</p>}
              </>
            ),
          },
          isAdmin && {
            title: "Actions",
            kind: "actions",
            cell: ({ name, etag }) => (
              <>
                <RowButton label="Edit" subject={`preference ${name}`} onClick={() => editing.edit(name)} />
                <ConfirmButton
                  label="Delete"
                  subject={`preference ${name}`}
                  method={PolicyService.method.deletePreference}
                  request={{ preferenceName: name, etag }}
                >
                  <p>Its work is then ranked by another preference that covers it, or by none.</p>
                </ConfirmButton>
              </>
            ),
          },
        ]}
      />
      {isAdmin && editing.isOpen && <PreferenceDialog name={editing.name} onClose={editing.close} />}
    </>
  );
}
