import type { JSX } from "preact";
import type { Agent } from "../../../gen/caproute/v1/agent_pb.js";
import { Badge, Chips } from "../../ui/marks.js";

export function Health({ agent }: { agent: Agent }): JSX.Element {
  const { online, disabled, draining, downCapabilities, ejections, streamClosed, stuckHandlerCount } = agent;
  const warnings = [
    draining && "draining",
    ejections.length > 0 && "ejected",
    downCapabilities.length > 0 && `${downCapabilities.length} down`,
    online && streamClosed && "stream closed",
    stuckHandlerCount > 0 && `${stuckHandlerCount} stuck`,
  ].filter((text) => text !== false);
  return (
    <span class="chips">
      {online && !disabled && warnings.length === 0 && <Badge tone="good">online</Badge>}
      {!online && <Badge tone="bad">offline</Badge>}
      {disabled && <Badge>disabled</Badge>}
      {warnings.map((text) => (
        <Badge key={text} tone="warn">
          {text}
        </Badge>
      ))}
    </span>
  );
}

/** Those that are down come first, so that a cut list still shows them. They may be narrower than any declared one. */
export function Patterns({ agent, most = Infinity }: { agent: Agent; most?: number }): JSX.Element {
  const down = new Set(agent.downCapabilities);
  const working = agent.capabilities.filter((pattern) => !down.has(pattern));
  if (down.size + working.length === 0) return <span class="muted">None, so it gets no work</span>;
  return (
    <span class="chips">
      {down.size > 0 && (
        <span class="down">
          <Chips items={[...down].map((pattern) => `${pattern} down`)} most={most} />
        </span>
      )}
      <Chips items={working} most={most} />
    </span>
  );
}
