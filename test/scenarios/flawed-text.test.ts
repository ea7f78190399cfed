import { expect } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { Role } from "../../src/gen/caproute/v1/token_pb.js";
import { Provider } from "../../src/gen/caproute/v1/trigger_pb.js";
import type { Fleet } from "../support/fleet.js";
import { register } from "../support/registration.js";
import { allow, deny } from "../support/rules.js";
import { SECRET } from "../support/webhooks.js";
import { expectInvalid, scenario } from "./scenario.js";

const connection = { name: "hub", provider: Provider.GITHUB, secret: SECRET };
const schedule = { cron: "@daily", timeZone: "UTC", requiredCapabilities: ["job:a"] };

const WRITES: Record<string, (fleet: Fleet, text: string) => Promise<unknown>> = {
  "rule.name": (fleet, text) => deny(fleet, text, ["*"]),
  "rule.principals[1]": (fleet, text) => deny(fleet, "r", ["z", text]),
  "rule.capabilities[0]": (fleet, text) => allow(fleet, "r", ["*"], [text]),
  "rule.groups[0]": (fleet, text) => deny(fleet, "r", ["*"], ["*"], [text]),
  "agent.name": (fleet, text) => fleet.put(text, []),
  "agent.group": (fleet, group) => register(fleet, "a", [], { group }),
  "agent.capabilities[1]": (fleet, text) => register(fleet, "a", ["tool:z", text]),
  "agents[0].credentials[0]": (fleet, text) => fleet.admin.applyFleet({ agents: [{ name: "a", credentials: [text] }] }),
  "executor.name": (fleet, name) => fleet.catalog.putExecutor({ executor: { name } }),
  "workflow.name": (fleet, name) => fleet.catalog.putWorkflow({ workflow: { name } }),
  "workload.name": (fleet, name) => fleet.catalog.createWorkload({ workload: { flow: Flow.ACTION, name } }),
  "connection.name": (fleet, name) => fleet.triggers.createConnection({ connection: { ...connection, name } }),
  "connection.allowed_principals[0]": (fleet, text) =>
    fleet.triggers.createConnection({ connection: { ...connection, allowedPrincipals: [text] } }),
  "event_type.name": (fleet, name) => fleet.triggers.putEventType({ eventType: { name } }),
  "schedule.principal": (fleet, principal) => fleet.triggers.createSchedule({ schedule: { ...schedule, principal } }),
  "schedule.required_capabilities[0]": (fleet, text) =>
    fleet.triggers.createSchedule({ schedule: { ...schedule, requiredCapabilities: [text] } }),
  "schedule.excluded_agents": (fleet, text) =>
    fleet.triggers.createSchedule({ schedule: { ...schedule, excludedAgents: [text] } }),
  principal: (fleet, principal) => fleet.tokens.createToken({ role: Role.CALLER, principal }),
  "act_as[0]": (fleet, text) => fleet.tokens.createToken({ role: Role.CALLER, actAs: [text] }),
  excluded_agents: (fleet, text) => fleet.lease("job:a", { excludedAgents: [text] }),
};

scenario("an invisible character or a stray quote is refused in every new name and pattern", async ({ fleet }) => {
  for (const [field, write] of Object.entries(WRITES)) {
    await expectInvalid(write(fleet, "gue\u200bst"), `${field} "gue<U+200B>st"`, "zero-width space");
    await expectInvalid(write(fleet, "“guest”"), field, "U+201C");
  }
});

scenario(
  "a deny entry that is evidently two is refused, and one name with a space can still be denied",
  async ({ fleet }) => {
    await fleet.put("mailer", ["action:send mail"]);
    await expectInvalid(deny(fleet, "r", ["guest:*, temp:*"]), "rule.principals[0]", "two entries");
    await expectInvalid(deny(fleet, "r", ["*"], ["action:send mail"]), "a space", "write *");
    await deny(fleet, "r", ["*"], ["action:send*mail"]);
    expect((await fleet.lease("action:send mail")).routingReason).toContain("not authorized");
  },
);
