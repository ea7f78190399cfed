import type { JSX } from "preact";
import { AdminService } from "../../../gen/caproute/v1/admin_pb.js";
import { AgentService } from "../../../gen/caproute/v1/agent_pb.js";
import type { Api } from "../../data/api.js";
import { useSession } from "../../data/session.js";
import { useReads } from "../../data/use-read.js";
import { useWrite } from "../../data/use-write.js";
import { ConfirmButton } from "../../ui/form/confirm.js";
import { Loaded, ProblemNotice } from "../../ui/loaded.js";
import { Badge } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { Switches } from "../agents/switches.js";

const FIRST_SWITCHES = [
  ["Drain", { draining: true }],
  ["Disable", { disabled: true }],
] as const;

/** The switches on exactly this name. An instance does not tell its own from its group's. */
async function switchesOn(api: Api, name: string, call: object): Promise<{ disabled: boolean; draining: boolean }> {
  for (let pageToken = ""; ; ) {
    const { agentStates, nextPageToken } = await api.admin.listAgentStates({ pageSize: 1_000, pageToken }, call);
    const state = agentStates.find(({ agentName }) => agentName === name);
    if (state || !nextPageToken) return { disabled: state?.disabled ?? false, draining: state?.draining ?? false };
    pageToken = nextPageToken;
  }
}

export function GroupSwitches({ name, size }: { name: string; size: number }): JSX.Element {
  const { isAdmin } = useSession();
  const read = useReads([AdminService.method.listAgentStates], { name }, (api, call) => switchesOn(api, name, call));
  const byHand = useWrite(AgentService.method.setAgentState);

  // Only ApplyFleet can name a group that is unknown. Setting the switch again by hand keeps a prune from lifting it.
  const first = FIRST_SWITCHES.map(([label, state]) => (
    <ConfirmButton
      key={label}
      label={label}
      subject={name}
      method={AdminService.method.applyFleet}
      request={{ agentStates: [{ agentName: name, group: name, ...state }] }}
      onDone={() => void byHand.run({ agentName: name, ...state })}
    >
      <p>It has no instance, so no route is lost now. Instances that join it get no work until this is lifted.</p>
    </ConfirmButton>
  ));
  return (
    <Card title="Switches" lead="They cover every instance, also those that join later.">
      <Loaded query={read}>
        {({ disabled, draining }) => (
          <div class="heading">
            <span class="chips" role="status">
              {disabled && <Badge tone="bad">group disabled</Badge>}
              {draining && <Badge tone="warn">group draining</Badge>}
              {!disabled && !draining && "None is set on the group."}
            </span>
            {isAdmin && (
              <div class="row">
                {size > 0 || disabled || draining ? (
                  <Switches name={name} disabled={disabled} draining={draining} />
                ) : (
                  first
                )}
              </div>
            )}
          </div>
        )}
      </Loaded>
      <ProblemNotice problem={byHand.problem} />
    </Card>
  );
}
