import type { JSX } from "preact";
import { AdminService } from "../../../gen/caproute/v1/admin_pb.js";
import { useSession } from "../../data/session.js";
import { useRead } from "../../data/use-read.js";
import { Loaded } from "../../ui/loaded.js";
import { Badge } from "../../ui/marks.js";
import { Card } from "../../ui/page.js";
import { Switch } from "../agents/switches.js";

export function GroupSwitches({ name, size }: { name: string; size: number }): JSX.Element {
  const { isAdmin } = useSession();
  const read = useRead(AdminService.method.listAgentStates, { agentName: name });
  return (
    <Card title="Switches" lead="They cover every instance, also those that join later.">
      <Loaded query={read}>
        {({ agentStates: [{ disabled = false, draining = false } = {}] }) => (
          <div class="heading">
            <span class="chips" role="status">
              {disabled && <Badge tone="bad">group disabled</Badge>}
              {draining && <Badge tone="warn">group draining</Badge>}
              {!disabled && !draining && "None is set on the group."}
            </span>
            {isAdmin && (
              <div class="row">
                <Switch name={name} which="draining" isSet={draining} isVacant={size === 0} />
                <Switch name={name} which="disabled" isSet={disabled} isVacant={size === 0} />
              </div>
            )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}
