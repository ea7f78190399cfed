import { create } from "@bufbuild/protobuf";
import { readDocuments } from "../../files/documents.js";
import { faultAt, type Place, placeText } from "../../files/place.js";
import type { TextFile } from "../../files/text.js";
import type { Tree } from "../../files/tree.js";
import { AgentStateSchema, type ApplyFleetRequest, ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import { CapabilityDetailSchema } from "../../gen/caproute/v1/agent_pb.js";
import type { Submission } from "../shared/submit.js";
import { readMessage } from "./message.js";

/** The command line decides these, so a file cannot turn a dry run into a write. */
const { createNamespace, validateOnly, prune, force } = ApplyFleetRequestSchema.field;
const WITHHELD = [createNamespace, validateOnly, prune, force];
const READ_ONLY =
  /^(agents\[\d+\]\.(source|online|active_leases|down_capabilities|offline_time|ejections|stream_closed|stuck_handler_count)|workloads\[\d+\]\.(workload_id|requirement|groups|group_count)|quotas\[\d+\]\.(used|allowances|allowance_count))$/;

function readDocument(source: TextFile): Tree {
  const [tree, second] = readDocuments(source);
  if (!tree) throw new Error(`${source.file}: is empty; a fleet file has keys such as namespace and agents`);
  if (second) throw faultAt(second.place, "a second document starts here; join the two, or apply them as two files");
  if (tree.kind !== "mapping") return tree;
  // `x-` keys give YAML anchors somewhere to live.
  return { ...tree, entries: new Map([...tree.entries].filter(([key]) => !key.startsWith("x-"))) };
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

export function readFleet(source: TextFile): Submission {
  const { message: request, places } = readMessage(ApplyFleetRequestSchema, readDocument(source), WITHHELD);
  request.createNamespace = request.namespace !== "";
  moveSwitches(request, places);
  stateEmptyDetails(request, places);
  const ignored = [...places].find(([path]) => READ_ONLY.test(path));
  const warnings = ignored ? [`${placeText(ignored[1])}: read-only fields such as ${ignored[0]} are ignored`] : [];
  return { request, places, warnings: [...source.warnings, ...warnings] };
}
