import { toJson } from "@bufbuild/protobuf";
import type { ComponentChildren, JSX } from "preact";
import { DelegationScopeSchema } from "../../../gen/caproute/v1/routing_pb.js";
import { costEntries, labelEntries } from "../../data/entries.js";
import { amend, usePlace } from "../../data/place.js";
import { textOfDuration } from "../../ui/form/fields.js";
import { Modal } from "../../ui/form/modal.js";
import { type Resource, useStored } from "../../ui/form/resource.js";
import { Empty, Loaded } from "../../ui/loaded.js";
import { Chips, Json, Time } from "../../ui/marks.js";
import { Facts } from "../../ui/page.js";
import { FileNotice, idOf, Target, type Trigger } from "./trigger-cells.js";

const chipsOf = (items: readonly string[]): ComponentChildren => items.length > 0 && <Chips items={items} most={8} />;

/** A fact that needs the whole width. */
export function Part({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div>
      <h3>{title}</h3>
      {children}
    </div>
  );
}

/** All that a trigger holds, around what only its kind has. */
export function TriggerFacts({ trigger, children }: { trigger: Trigger; children: ComponentChildren }): JSX.Element {
  return (
    <>
      <FileNotice trigger={trigger} />
      {trigger.description && <p>{trigger.description}</p>}
      {children}
      <Part title="Task">
        <Target trigger={trigger} />
      </Part>
      <Facts
        facts={{
          Timeout: textOfDuration(trigger.timeout) || "none",
          Attempts: trigger.maxAttempts || 1,
          "First backoff": textOfDuration(trigger.initialBackoff),
          "Longest backoff": textOfDuration(trigger.maxBackoff),
          "Lease time": textOfDuration(trigger.ttl),
          "Longest wait": textOfDuration(trigger.maxWait),
          "Waits for an agent": trigger.waitForAgent && "yes",
          Priority: trigger.priority,
          Labels: chipsOf(labelEntries(trigger.labels)),
          Costs: chipsOf(costEntries(trigger.costs)),
          Prefers: chipsOf(trigger.preferredAgents),
          Excludes: chipsOf(trigger.excludedAgents),
          "Affinity key": trigger.affinityKey,
          Executor: trigger.executor,
          Workflow: trigger.workflow,
          Id: <code>{idOf(trigger)}</code>,
          Creator: trigger.creator,
          Created: <Time at={trigger.createTime} exact />,
        }}
      />
      {trigger.delegationScope && (
        <Part title="Delegation scope">
          <Json value={toJson(DelegationScopeSchema, trigger.delegationScope)} />
        </Part>
      )}
    </>
  );
}

interface Props<Stored extends Trigger> {
  readonly kind: string;
  readonly resource: Resource<Stored>;
  children(trigger: Stored): ComponentChildren;
}

/** The trigger that `?show=` names, by its id or its name. */
export function ShownTrigger<Stored extends Trigger>({ kind, resource, children }: Props<Stored>): JSX.Element | null {
  const id = usePlace().query.get("show") ?? undefined;
  const read = useStored(resource, id);
  const close = (): void => amend({ show: "" }, { replace: true });
  if (!id || read.pending) return null;
  return (
    <Modal title={`The ${kind} ${read.data?.name ?? ""}`} onClose={close}>
      <Loaded query={read}>
        {(trigger) =>
          trigger ? <div class="stack">{children(trigger)}</div> : <Empty title={`There is no such ${kind}`} />
        }
      </Loaded>
      <div class="row end">
        <button type="button" data-leave onClick={close}>
          Close
        </button>
      </div>
    </Modal>
  );
}
