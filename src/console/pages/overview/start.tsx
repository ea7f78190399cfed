import type { JSX } from "preact";
import { hrefOf } from "../../data/place.js";
import { useSession } from "../../data/session.js";
import { useAnswer } from "../../data/use-read.js";
import { Badge } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";

/** The steps from an empty namespace to its first grant. They stay until it has an agent, a rule and a lease. */
export function Start({ hasAgents }: { hasAgents: boolean }): JSX.Element | null {
  const { api, isAdmin, namespace } = useSession();
  const { data } = useAnswer([namespace, ["FirstSteps"], ""], async (call) => ({
    hasRules: (await api.policy.listRules({ pageSize: 1 }, call)).totalSize > 0,
    hadLease: (await api.routing.listLeases({ pageSize: 1 }, call)).leases.length > 0,
  }));
  if (!data || (hasAgents && data.hasRules && data.hadLease)) return null;
  const flag = namespace === "default" ? "" : ` --namespace ${namespace}`;
  const steps = [
    {
      title: "Add an agent",
      why: "An agent declares what it can do. One written with an SDK registers by itself.",
      command: "echo 'agents: [{name: writer, capabilities: [skill:write]}]' |\n  npx caproute apply -",
      action: ["Add an agent", hrefOf(["agents"], { new: "1" })],
      isDone: hasAgents,
    },
    {
      title: "Allow some work",
      why: "Nothing is routed until a rule says who may use what, through which agents.",
      command: "npx caproute rules put writing --effect allow --principal '*' --capability 'skill:*' --group writer",
      action: ["Add a rule", hrefOf(["settings", "rules"], { new: "1" })],
      isDone: data.hasRules,
    },
    {
      title: "Ask for it",
      why: "Work names a capability, and gets the best agent that has it. It shows here at once.",
      command: "npx caproute lease skill:write",
      action: ["Try it in Explain", hrefOf(["explain"])],
      isDone: data.hadLease,
    },
  ];
  return (
    <Card title="Route your first piece of work" lead={!isAdmin && "An admin can take these steps."}>
      <ol class="overview-steps">
        {steps.map(({ title, why, command, action: [label, href], isDone }) => (
          <li key={title} class="stack">
            <h3 class="row">
              {title} {isDone && <Badge tone="good">done</Badge>}
            </h3>
            <p class="muted">{why}</p>
            <pre>{(command + flag).replaceAll(" --", " \\\n  --")}</pre>
            {isAdmin && (
              <a class="button" href={href}>
                {label}
              </a>
            )}
          </li>
        ))}
      </ol>
    </Card>
  );
}
