import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { AuditService } from "../../../gen/caproute/v1/audit_pb.js";
import { PolicyService, type Quota, QuotaScope } from "../../../gen/caproute/v1/policy_pb.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { AdminButton, RowButton } from "../../ui/buttons.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { textOfDuration } from "../../ui/form/fields.js";
import { useEditing } from "../../ui/form/use-editing.js";
import { List } from "../../ui/list.js";
import { Empty } from "../../ui/loaded.js";
import { wordsOf } from "../../ui/marks.js";
import { Covers } from "./covers.js";
import { QuotaDialog } from "./quota-dialog.js";
import { AllowanceUse, amountText, QuotaWaiters } from "./quota-use.js";

const FIRST_SHOWN = 3;

function Limit({ limit, unit, window, per, label, defaultCost }: Quota): JSX.Element {
  return (
    <>
      {amountText(limit)} {unit} {window ? `in ${textOfDuration(window)}` : "at once"}
      {per !== QuotaScope.UNSPECIFIED && (
        <p class="muted">for each {label ? `value of the label ${label}` : wordsOf(QuotaScope[per])}</p>
      )}
      {defaultCost !== undefined && <p class="muted">default cost {amountText(defaultCost)}</p>}
    </>
  );
}

function Use({ quota }: { quota: Quota }): JSX.Element {
  const { allowances, allowanceCount } = quota;
  const [isOpen, setOpen] = useState(false);
  if (allowances.length === 0) return <span class="muted">unused</span>;
  const shown = allowances.slice(0, isOpen ? undefined : FIRST_SHOWN);
  return (
    <div class="policy-uses">
      {shown.map((allowance) => (
        <AllowanceUse key={allowance.key} quota={quota} allowance={allowance} />
      ))}
      {allowances.length > FIRST_SHOWN && (
        <p class="row muted">
          {allowanceCount > shown.length && `The fullest ${shown.length} of ${allowanceCount.toLocaleString("en")}`}
          <button type="button" class="small" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? "Show fewer" : "Show more"}
          </button>
        </p>
      )}
    </div>
  );
}

export function Quotas(): JSX.Element {
  const { isAdmin } = useSession();
  const editing = useEditing();
  const overview = useRead(AuditService.method.getOverview, {}).data;
  const waiters = new Map(overview?.tightQuotas.map(({ quota, waiterCount }) => [quota?.name, waiterCount]));
  return (
    <>
      <List
        label="Quotas"
        title="Quotas"
        lead="Work that would go over a limit waits, or goes to a group that the quota does not cover."
        actions={<AdminButton label="New quota" onClick={editing.add} />}
        method={PolicyService.method.listQuotas}
        filters={[{ kind: "text", name: "q", label: "Search quotas", placeholder: "A name or a pattern" }]}
        rowsOf={(page) => page.quotas}
        keyOf={(quota) => quota.name}
        empty={<Empty title="No quotas yet">A quota keeps work within a provider's limit, or caps each tenant.</Empty>}
        columns={[
          {
            title: "Name",
            cell: (quota) => (
              <>
                <strong>{quota.name}</strong>
                <Covers {...quota} />
              </>
            ),
          },
          { title: "Limit", cell: (quota) => <Limit {...quota} /> },
          { title: "Use", cell: (quota) => <Use quota={quota} /> },
          {
            title: "Waiting",
            kind: "tight",
            cell: ({ name }) =>
              overview && (
                <QuotaWaiters name={name} count={waiters.get(name) ?? 0} isCut={overview.quotaWaitersTruncated} />
              ),
          },
          isAdmin && {
            title: "Actions",
            kind: "actions",
            cell: ({ name, etag }) => (
              <>
                <RowButton label="Edit" subject={`quota ${name}`} onClick={() => editing.edit(name)} />
                <ConfirmButton
                  label="Delete"
                  subject={`quota ${name}`}
                  method={PolicyService.method.deleteQuota}
                  request={{ quotaName: name, etag }}
                >
                  <p>It no longer bounds any work, and what waits only for it starts at once.</p>
                </ConfirmButton>
              </>
            ),
          },
        ]}
      />
      {isAdmin && editing.isOpen && <QuotaDialog name={editing.name} onClose={editing.close} />}
    </>
  );
}
