import type { JSX } from "preact";
import { type BrokenRoute, Routability } from "../../../gen/caproute/v1/audit_pb.js";
import { type ScheduleTrouble, TroubleKind } from "../../../gen/caproute/v1/trigger_pb.js";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useAnswer } from "../../data/use-read.js";
import { workNameOf } from "../../ui/form/preview.js";
import { plainWords } from "../../ui/form/words.js";
import { Badge, wordsOf } from "../../ui/marks.js";
import { type Item, Panel } from "./panel.js";

const MOST = 20;

function routeItem({ work, routability, routingReason }: BrokenRoute, at: number): Item {
  return {
    key: String(at),
    subject: <code>{work?.route?.requiredCapabilities.join(", ")}</code>,
    figure: (
      <Badge tone={routability === Routability.UNROUTABLE ? "bad" : "warn"}>{wordsOf(Routability[routability])}</Badge>
    ),
    detail: `${work && workNameOf(work)}: ${routingReason}`,
  };
}

function scheduleItem({ scheduleId, scheduleName, kind, message }: ScheduleTrouble): Item {
  return {
    key: scheduleId,
    subject: <a href={hrefOf(["triggers", "deliveries"], { triggerId: scheduleId })}>{scheduleName || scheduleId}</a>,
    figure: <Badge tone={kind === TroubleKind.FAILING ? "bad" : "warn"}>{wordsOf(TroubleKind[kind])}</Badge>,
    detail: plainWords({ message, field: "" }),
  };
}

/** The routes and schedules that are broken. */
export function DriftPanels(): JSX.Element {
  const { api, namespace } = useSession();
  // Drift is dear, so this follows a timer of its own and not every change of an agent.
  const { data, problem } = useAnswer([namespace, ["DriftSummary"], ""], (call) =>
    api.audit.getDrift({ pageSize: MOST + 1 }, call),
  );
  const unknown = problem ? `This could not be checked: ${problem.message}` : !data && "Checking…";
  const { brokenRoutes = [], troubledSchedules = [], truncated = false } = data ?? {};
  const more = (list: readonly unknown[]) => list.length > MOST && `These are the first ${MOST}. Drift has the rest.`;
  const drift = ["Drift", hrefOf(["activity", "drift"])] as const;
  return (
    <>
      <Panel
        title="Broken routes"
        tone="bad"
        items={brokenRoutes.slice(0, MOST).map(routeItem)}
        calm={unknown ? "" : "No known work has lost its route."}
        cut={
          unknown ||
          more(brokenRoutes) ||
          (truncated && "There was more than could be checked, so some may be missing.")
        }
        link={drift}
      />
      <Panel
        title="Broken schedules"
        tone="bad"
        items={troubledSchedules.slice(0, MOST).map(scheduleItem)}
        calm={unknown ? "" : "None is failing or skipping."}
        cut={unknown || more(troubledSchedules)}
        link={["Schedules", hrefOf(["triggers", "schedules"])]}
      />
    </>
  );
}
