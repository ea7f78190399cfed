import { create } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { type Agent, AgentSchema, AgentService } from "../../../gen/caproute/v1/agent_pb.js";
import { go } from "../../data/place.js";
import { CheckField, TextField } from "../../ui/field.js";
import { ListField, NumberField, numberOf } from "../../ui/form/fields.js";
import { type Fields, Form } from "../../ui/form/form.js";
import { resource } from "../../ui/form/resource.js";
import { Card } from "../../ui/page.js";
import { PatternBox, withPatterns } from "./pattern-box.js";

const AGENT = resource(
  AgentService.method.getAgent,
  (agentName) => ({ agentName }),
  ({ agent }) => agent,
);

const valuesOf = (agent: Agent | undefined) => ({
  name: agent?.name ?? "",
  group: agent?.group ?? "",
  capabilities: agent?.capabilities ?? [],
  /** A pattern that has not been entered yet, and is saved all the same. */
  typed: "",
  description: agent?.description ?? "",
  capacity: String(agent?.capacity ?? 1),
  version: agent?.version ?? "",
  endpoint: agent?.endpoint ?? "",
  credentials: agent?.credentials ?? [],
  acceptsTasks: agent?.acceptsTasks ?? false,
});

type AgentFields = Fields<ReturnType<typeof valuesOf>, Agent>;

function Capabilities({ values, set, bind }: AgentFields): JSX.Element {
  return <PatternBox {...bind("capabilities")} text={values.typed} onText={(typed) => set({ typed })} />;
}

function Details({ bind }: AgentFields): JSX.Element {
  return (
    <>
      <TextField label="Description" rows={2} {...bind("description")} />
      <div class="columns">
        <NumberField label="Capacity" required min={1} max={10_000} {...bind("capacity")} />
        <TextField label="Version" {...bind("version")} />
        <TextField label="Endpoint" {...bind("endpoint")} />
        <ListField label="Credentials" help="Names, never secrets." {...bind("credentials")} />
      </div>
      <CheckField label="Accepts tasks" {...bind("acceptsTasks")} />
    </>
  );
}

function Naming({ values, bind }: AgentFields): JSX.Element {
  return (
    <div class="columns">
      <TextField label="Name" required {...bind("name")} />
      <TextField
        label="Group"
        placeholder={values.name}
        help="Ties the instances of one agent together. It never changes."
        {...bind("group")}
      />
    </div>
  );
}

/** Without a `name` it adds an agent, and with `onClose` it is a dialog. */
export function Editor({ name, onClose }: { name: string | undefined; onClose?(): void }): JSX.Element {
  return (
    <Form
      kind="agent"
      resource={AGENT}
      name={name}
      title={name ? undefined : "Add agent"}
      submit={name ? undefined : "Add"}
      valuesOf={valuesOf}
      method={AgentService.method.putAgent}
      request={({ typed, ...values }, { etag, createOnly, stored }) => ({
        agent: {
          ...(stored ?? create(AgentSchema)),
          ...values,
          capabilities: withPatterns(values.capabilities, [typed]),
          capacity: numberOf(values.capacity),
          // With none sent, the server keeps those of the capabilities that stay.
          capabilityDetails: [],
          etag,
        },
        createOnly,
      })}
      onSaved={({ agent }) => !name && agent && go(["agents", agent.name])}
      onClose={onClose}
    >
      {(fields) =>
        onClose ? (
          <>
            {!name && <Naming {...fields} />}
            <Capabilities {...fields} />
            <Details {...fields} />
          </>
        ) : (
          <div class="columns wide">
            <Card title="Work" lead="What this agent declares it can do.">
              <Capabilities {...fields} />
            </Card>
            <Card title="Details" lead="How much it takes on, and how it is reached.">
              <Details {...fields} />
            </Card>
          </div>
        )
      }
    </Form>
  );
}
