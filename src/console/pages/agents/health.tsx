import type { JSX } from "preact";
import type { Agent } from "../../../gen/caproute/v1/agent_pb.js";
import { Badge } from "../../ui/marks.js";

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
  const all = [...new Set([...down, ...agent.capabilities])];
  return (
    <span class="chips">
      {all.length === 0 && <span class="muted">None, so it gets no work</span>}
      {all.slice(0, most).map((pattern) => (
        <code key={pattern} class={down.has(pattern) ? "chip down" : "chip"}>
          {pattern}
          {down.has(pattern) && <b> down</b>}
        </code>
      ))}
      {all.length > most && <span class="muted">+{all.length - most} more</span>}
    </span>
  );
}
