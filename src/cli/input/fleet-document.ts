import { create } from "@bufbuild/protobuf";
import { faultAt, type Place, placeText } from "../../files/place.js";
import { looseKey } from "../../files/spelling.js";
import { childOf, isNull, type Tree } from "../../files/tree.js";
import { AgentStateSchema, type ApplyFleetRequest, ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import { CapabilityDetailSchema } from "../../gen/caproute/v1/agent_pb.js";
import type { Submission } from "../shared/submit.js";
import { isFileKey, isReadOnly, SECTIONS } from "./fleet-keys.js";
import { readMessage } from "./message.js";

/** One YAML document or JSON value of a fleet file. */
export interface FleetDocument extends Submission {
  /** The sections whose key is written with nothing after it. */
  readonly blanks: ReadonlyMap<string, Place>;
}

/** A path without its indexes, such as `agents.online`. */
const READ_ONLY = new Set(
  SECTIONS.flatMap(({ name, message }) => message?.fields.filter(isReadOnly).map((key) => `${name}.${key.name}`) ?? []),
);

/** `x-` keys give YAML anchors somewhere to live, and `$schema` is for editors. */
function withoutExtensions(tree: Tree): Tree {
  if (tree.kind !== "mapping") return tree;
  return { ...tree, entries: new Map([...tree.entries].filter(([key]) => !/^(x-|\$schema$)/.test(key))) };
}

function refuseSecrets(tree: Tree): void {
  const connections = childOf(tree, "connections");
  for (const connection of connections?.kind === "list" ? connections.items : []) {
    const secret = childOf(connection, "secret");
    if (secret)
      throw faultAt(secret.place, "a fleet file holds no secret; put it in a variable, and name that in secret_env");
  }
}

function blanksOf(tree: Tree): Map<string, Place> {
  const blanks = new Map<string, Place>();
  for (const { key, place, value } of tree.kind === "mapping" ? tree.entries.values() : []) {
    const section = SECTIONS.find(({ name }) => looseKey(name) === looseKey(key));
    if (section && isNull(value)) blanks.set(section.name, place);
  }
  return blanks;
}

/** On an Agent these two are read-only, and the API takes them as switches. */
function moveSwitches(request: ApplyFleetRequest, places: Map<string, Place>): void {
  for (const [index, agent] of request.agents.entries()) {
    const disabled = places.get(`agents[${index}].disabled`);
    const draining = places.get(`agents[${index}].draining`);
    const place = disabled ?? draining;
    if (!place) continue;
    places.set(`agent_states[${request.agentStates.length}]`, place);
    request.agentStates.push(
      create(AgentStateSchema, {
        agentName: agent.name,
        disabled: disabled ? agent.disabled : undefined,
        draining: draining ? agent.draining : undefined,
      }),
    );
  }
}

/** The API cannot tell an empty list from none, which keeps the stored details. An entry that says nothing removes them. */
function stateEmptyDetails({ agents }: ApplyFleetRequest, places: Map<string, Place>): void {
  for (const [index, { capabilities, capabilityDetails }] of agents.entries()) {
    const [capability] = capabilities;
    if (capability && capabilityDetails.length === 0 && places.has(`agents[${index}].capability_details`))
      capabilityDetails.push(create(CapabilityDetailSchema, { capability }));
  }
}

export function readFleetDocument(tree: Tree): FleetDocument {
  refuseSecrets(tree);
  const { message: request, places } = readMessage(ApplyFleetRequestSchema, withoutExtensions(tree), isFileKey);
  moveSwitches(request, places);
  stateEmptyDetails(request, places);
  const ignored = [...places].find(([path]) => READ_ONLY.has(path.replace(/\[\d+\]/, "")));
  const warnings = ignored ? [`${placeText(ignored[1])}: read-only fields such as ${ignored[0]} are ignored`] : [];
  return { request, places, warnings, blanks: blanksOf(tree) };
}
