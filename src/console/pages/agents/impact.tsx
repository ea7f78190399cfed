import type { MessageInitShape } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { type PreviewChangeRequestSchema, Routability, type RouteChange } from "../../../gen/caproute/v1/audit_pb.js";
import { useSession } from "../../data/session.js";
import { useQuery } from "../../data/use-query.js";
import { Notice } from "../../ui/loaded.js";
import { Chips } from "../../ui/marks.js";

const MOST_SHOWN = 10;
/** A preview reads the change as a fleet file, and starts each warning with its place in that file. */
const FILE_PLACE = /^\w+\[\d+\]( \(.*?\))?: /;

export type Change = MessageInitShape<typeof PreviewChangeRequestSchema>;

function Routes({ title, routes }: { title: string; routes: readonly RouteChange[] }): JSX.Element {
  return (
    <>
      <strong>{title}</strong>
      <ul class="routes" aria-label={title}>
        {routes.slice(0, MOST_SHOWN).map(({ work, after }, at) => (
          <li key={at}>
            {work?.workloadName ||
              (work?.triggerId && `Trigger ${work.triggerId}`) ||
              `Recent requests by ${work?.route?.principal || "anyone"}`}{" "}
            <Chips items={work?.route?.requiredCapabilities ?? []} />
            {after === Routability.UNAVAILABLE && " until an agent is available"}
          </li>
        ))}
        {routes.length > MOST_SHOWN && <li>and {routes.length - MOST_SHOWN} more</li>}
      </ul>
    </>
  );
}

/** What a change would do to the routes of workloads and recent requests. It only informs, and blocks nothing. */
export function Impact({ change }: { change: Change }): JSX.Element {
  const { api } = useSession();
  const { data, problem, pending } = useQuery((call) => api.audit.previewChange(change, call), [change], {
    delayMs: 300,
  });
  if (problem) return <Notice tone="warn">The routes could not be checked: {problem.message}</Notice>;
  if (!data) return <Notice tone="plain">Checking the routes…</Notice>;
  const { lostRoutes, gainedRoutes, warnings, truncated } = data;
  return (
    <div class="stack" aria-busy={pending}>
      {warnings.slice(0, MOST_SHOWN).map((warning) => (
        <Notice key={warning} tone="warn">
          {warning.replace(FILE_PLACE, "")}
        </Notice>
      ))}
      <Notice tone={lostRoutes.length > 0 ? "warn" : "plain"}>
        {lostRoutes.length > 0 && <Routes title="Would lose its route" routes={lostRoutes} />}
        {lostRoutes.length === 0 && (pending ? "Checking the routes…" : "No known work would lose its route.")}
        {truncated && " There was more work than could be checked."}
      </Notice>
      {gainedRoutes.length > 0 && (
        <Notice tone="good">
          <Routes title="Would gain a route" routes={gainedRoutes} />
        </Notice>
      )}
    </div>
  );
}
