import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import {
  type PreviewChangeResponse,
  QuotaFit,
  Routability,
  type RouteChange,
  type Work,
  type WorkShare,
} from "../../../gen/caproute/v1/audit_pb.js";
import { Notice, type Tone } from "../loaded.js";
import { Chips } from "../marks.js";
import { capital, plainWords } from "./words.js";

const FIRST_SHOWN = 5;
/** How many entries of each list are read at a time. */
export const MORE = 200;
/** Asks for that many entries of each list. */
export const WantContext = createContext((_count: number): void => {});
/** A preview reads the change as a fleet file, and starts each warning with its place in that file. */
const FILE_PLACE = /^\w+\[\d+\]( \(.*?\))?: /;

function Entries<Entry>(props: {
  title: string;
  tone: Tone;
  entries: readonly Entry[];
  /** How many there are, with those not read yet. */
  total?: number | undefined;
  children(entry: Entry): ComponentChildren;
}): JSX.Element | null {
  const { title, tone, entries, total = entries.length, children } = props;
  const want = useContext(WantContext);
  const [shown, setShown] = useState(FIRST_SHOWN);
  function showMore(): void {
    const next = shown < MORE ? MORE : shown + MORE;
    setShown(next);
    want(next);
  }
  if (entries.length === 0) return null;
  return (
    <Notice tone={tone}>
      <strong>
        {title}
        {total > 1 && ` (${total.toLocaleString("en")})`}
      </strong>
      <ul class="effects" aria-label={title}>
        {entries.slice(0, shown).map((entry, at) => (
          <li key={at}>{children(entry)}</li>
        ))}
      </ul>
      {total > shown && (
        <button type="button" class="small" onClick={showMore}>
          Show more
        </button>
      )}
    </Notice>
  );
}

export function workNameOf({ workloadName, triggerId, triggerName, waiterCount, taskIds, route }: Work): string {
  const by = `by ${route?.principal || "anyone"}`;
  if (waiterCount > 0)
    return `${waiterCount} waiting ${taskIds.length > 0 ? "task" : "lease request"}${waiterCount > 1 ? "s" : ""} ${by}`;
  return workloadName || (triggerId ? `Trigger ${triggerName || triggerId}` : `Recent requests ${by}`);
}

export function WorkName({ work }: { work: Work | undefined }): JSX.Element {
  return (
    <>
      {work && workNameOf(work)} <Chips items={work?.route?.requiredCapabilities ?? []} />
    </>
  );
}

const routeLine = ({ work, after }: RouteChange): JSX.Element => (
  <>
    <WorkName work={work} />
    {after === Routability.UNAVAILABLE && " until an agent is available"}
  </>
);

function sharesText(shares: readonly WorkShare[]): string {
  const parts = shares.map(({ share, groups, groupCount, version }) => {
    const others = groupCount > groups.length ? ` or ${groupCount - groups.length} more` : "";
    return `${Number((100 * share).toFixed(1))}% to ${groups.join(" or ")}${others}${version && ` version ${version}`}`;
  });
  return parts.join(", ");
}

/** For beside the button, which a long form keeps in view while its preview is not. */
export function summaryOf({ totals, warnings }: PreviewChangeResponse): string {
  const parts = [
    totals?.lostRouteCount && "lost routes",
    totals?.revokedLeaseCount && "revoked leases",
    totals?.endedTaskCount && "ended tasks",
    totals?.gainedAuthorityCount && "new authority",
    warnings.length && "warnings",
  ].filter(Boolean);
  return parts.length > 0 ? `See above for ${parts.join(", ")}.` : "";
}

/** All that a change would do to work and to authority. */
export function Preview({ preview }: { preview: PreviewChangeResponse }): JSX.Element {
  const { warnings, lostRoutes, revokedLeases, endedTasks, gainedAuthority, gainedRoutes, truncated } = preview;
  return (
    <>
      <Entries title="Take a look" tone="warn" entries={warnings}>
        {(warning) => plainWords({ message: warning.replace(FILE_PLACE, ""), field: "" })}
      </Entries>
      {lostRoutes.length === 0 && <Notice tone="plain">No known work would lose its route.</Notice>}
      <Entries title="Would lose its route" tone="warn" entries={lostRoutes} total={preview.totals?.lostRouteCount}>
        {routeLine}
      </Entries>
      {truncated && <Notice tone="warn">There was more work than could be checked, so more may lose its route.</Notice>}
      <Entries
        title="Leases that would be revoked"
        tone="warn"
        entries={revokedLeases}
        total={preview.totals?.revokedLeaseCount}
      >
        {({ leaseId, agent, route, atRenewal }) => (
          <>
            <code>{leaseId}</code> of {route?.principal || "anyone"} on {agent}{" "}
            <Chips items={route?.requiredCapabilities ?? []} />
            {atRenewal && " at its next renewal"}
          </>
        )}
      </Entries>
      <Entries title="Tasks that would end" tone="warn" entries={endedTasks} total={preview.totals?.endedTaskCount}>
        {({ taskId, error }) => (
          <>
            <code>{taskId}</code> {error}
          </>
        )}
      </Entries>
      <Entries
        title="Would be held back"
        tone="warn"
        entries={preview.coveredWork.filter(({ fit }) => fit !== QuotaFit.HAS_ROOM)}
      >
        {({ work, quotaName, fit }) => (
          <>
            <WorkName work={work} />{" "}
            {fit === QuotaFit.NEVER_FITS
              ? `wherever ${quotaName} applies, which never allows that cost`
              : `until ${quotaName} has room`}
          </>
        )}
      </Entries>
      <Entries title="Would go elsewhere" tone="info" entries={preview.movedWork}>
        {({ work, before, after }) => (
          <>
            <WorkName work={work} /> {sharesText(after)}, in place of {sharesText(before)}
          </>
        )}
      </Entries>
      <Entries
        title="Authority that would be gained"
        tone="info"
        entries={gainedAuthority}
        total={preview.totals?.gainedAuthorityCount}
      >
        {({ kind, name, change, principals, capabilities, groups }) => (
          <>
            {capital(kind)} {name} {change} <Chips items={principals} most={8} />
            {capabilities.length > 0 && " for "}
            <Chips items={capabilities} most={8} />
            {groups.length > 0 && " through "}
            <Chips items={groups} most={8} />
          </>
        )}
      </Entries>
      <Entries title="Would gain a route" tone="good" entries={gainedRoutes} total={preview.totals?.gainedRouteCount}>
        {routeLine}
      </Entries>
    </>
  );
}
