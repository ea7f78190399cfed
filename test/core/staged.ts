import assert from "node:assert/strict";
import { release } from "../../src/core/commands/hold-lease.js";
import { putAgent } from "../../src/core/commands/put-agent.js";
import { requestLease } from "../../src/core/commands/request-lease.js";
import { dispatch, type TaskRequest } from "../../src/core/commands/tasks.js";
import type { Draft } from "../../src/core/fleet/draft.js";
import { ALLOW_ALL } from "../../src/core/fleet/policy.js";
import type { Route } from "../../src/core/fleet/rows/request.js";
import type { LeaseRow, Result, TaskRow } from "../../src/core/fleet/rows/work.js";
import { obstaclesOf } from "../../src/core/routing/gates.js";
import { inquire } from "../../src/core/routing/inquiry.js";
import { parentOf } from "./commands.js";
import { World } from "./world.js";

const DAY = 86_400_000;
const TERMS = { terms: { owner: "owner" }, ttl: DAY, waitForAgent: false, requestKey: null };

/** One namespace under a simulated clock, for a test that tells a story step by step. */
export class Staged {
  readonly world = new World();

  constructor(agents: Record<string, string[]>, capacity = 1) {
    this.run((draft) => {
      draft.put("rule", ALLOW_ALL);
      const unset = { group: undefined, description: "", version: "", endpoint: "", credentials: [] };
      for (const [name, capabilities] of Object.entries(agents))
        putAgent(draft, { ...unset, name, capabilities, capacity, acceptsTasks: true }, "agent");
    });
  }

  get fleet() {
    return this.world.memoryOf("left");
  }

  run<Value>(command: (draft: Draft) => Value): Value {
    const values: Value[] = [];
    this.world.turn("left", [(draft) => values.push(command(draft))]);
    if (values.length === 0) throw new Error("the command was rejected");
    return values[0] as Value;
  }

  pass(millis: number): void {
    this.world.now += millis;
    this.run(() => undefined);
  }

  lease(needs: string | string[], route: Partial<Route> = {}): LeaseRow | undefined {
    const request = {
      ...TERMS,
      route: { requirements: [needs].flat(), principal: "one", ...route },
      maxWait: 0,
      callId: "",
    };
    const answer = this.run((draft) => requestLease(draft, request));
    return answer.outcome === "GRANTED" ? answer.lease : undefined;
  }

  end(lease: LeaseRow | undefined, result?: Result): void {
    this.run((draft) => release(draft, lease ?? assert.fail("it was refused"), result));
  }

  fail(times: number, pin: string, needs: string | string[] = "tool:a", route: Partial<Route> = {}): void {
    for (let n = 0; n < times; n++) this.end(this.lease(needs, { ...route, pin }), "FAILED");
  }

  dispatch(need: string, more: Partial<TaskRequest> = {}): TaskRow {
    const route = { requirements: [need], principal: "one", forTask: true as const };
    return this.run((draft) => dispatch(draft, { ...TERMS, route, maxWait: DAY, maxAttempts: 1, ...more }).task);
  }

  delegate(parent: TaskRow, need: string, detach = false): TaskRow {
    return this.dispatch(need, { parent: parentOf(this.now(parent).leaseId ?? "", detach) });
  }

  /** The task as it is stored now. */
  now({ id }: TaskRow): TaskRow {
    return this.world.stored("task").find((task) => task.id === id) ?? assert.fail(`no task ${id}`);
  }

  obstacles(name: string, needs: string | string[] = "tool:a", route: Partial<Route> = {}): string[] {
    const { fleet } = this;
    const inquiry = inquire(fleet, { requirements: [needs].flat(), principal: "one", ...route });
    return obstaclesOf(fleet.agents.byName.get(name) ?? assert.fail(`no agent ${name}`), inquiry).map(
      ({ kind }) => kind,
    );
  }
}
