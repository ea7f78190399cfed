import { create } from "@bufbuild/protobuf";
import { reflect } from "@bufbuild/protobuf/reflect";
import { readDocuments } from "../../files/documents.js";
import { faultAt, type Place, placeText } from "../../files/place.js";
import type { TextFile } from "../../files/text.js";
import { type ApplyFleetRequest, ApplyFleetRequestSchema } from "../../gen/caproute/v1/admin_pb.js";
import { FlowSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { enumWord } from "../shared/enums.js";
import { type FleetDocument, readFleetDocument } from "./fleet-document.js";
import { SECTIONS, SETTINGS } from "./fleet-keys.js";

/** Documents joined into one request, with their sections' entries one after another. */
export interface Fleet extends FleetDocument {
  readonly places: Map<string, Place>;
  readonly ownPaths: Map<string, string>;
  readonly warnings: string[];
}

function documentsOf(source: TextFile): FleetDocument[] {
  const trees = readDocuments(source);
  // It may be what a failed command left, and to pass over it would prune all that it should have held.
  if (trees.length === 0)
    throw new Error(`${source.file}: is empty; a fleet file has keys such as namespace and agents`);
  return trees.map(readFleetDocument);
}

function joinSettings(fleet: Fleet, { request, places }: FleetDocument): void {
  const [joined, own] = [reflect(ApplyFleetRequestSchema, fleet.request), reflect(ApplyFleetRequestSchema, request)];
  for (const field of SETTINGS) {
    const [earlier, place] = [fleet.places.get(field.name), places.get(field.name)];
    if (!place || !own.isSet(field)) continue;
    const [first, second] = [joined, own].map((message) => String(message.get(field)).trim().toLowerCase());
    if (earlier && first !== second)
      throw faultAt(place, `${field.name} is "${second}" here, but "${first}" at ${placeText(earlier)}; keep one`);
    joined.set(field, own.get(field));
    fleet.places.set(field.name, earlier ?? place);
  }
}

function joinSections(fleet: Fleet, { request, places }: FleetDocument): void {
  const offsets = new Map<string, number>();
  for (const field of SECTIONS) {
    const joined = reflect(ApplyFleetRequestSchema, fleet.request).get(field);
    offsets.set(field.name, joined.size);
    for (const entry of reflect(ApplyFleetRequestSchema, request).get(field)) joined.add(entry);
  }
  for (const [path, place] of places) {
    const [, section = "", index, rest] = /^(\w+)(?:\[(\d+)\](.*))?$/s.exec(path) ?? [];
    const offset = offsets.get(section);
    if (offset === undefined) continue;
    const joined = index === undefined ? section : `${section}[${offset + Number(index)}]${rest}`;
    fleet.places.set(joined, place);
    if (rest === "") fleet.ownPaths.set(joined, path);
  }
}

/** What the server lets one file say twice. Between files it is a mistake, which their order would decide. */
function repeatables({ agentStates, workloads }: ApplyFleetRequest): [path: string, what: string][] {
  return [
    ...agentStates.flatMap((state, at) =>
      (["disabled", "draining"] as const)
        .filter((name) => state[name] !== undefined)
        .map((name): [string, string] => [`agent_states[${at}]`, `the switch ${name} of "${state.agentName.trim()}"`]),
    ),
    ...workloads.flatMap(({ flow, name, slug }, at): [string, string][] =>
      slug ? [] : [[`workloads[${at}]`, `the ${enumWord(FlowSchema, flow)} "${name.trim()}"`]],
    ),
  ];
}

function refuseRepeats(documents: readonly FleetDocument[]): void {
  const seen = new Map<string, { document: FleetDocument; place: Place }>();
  for (const document of documents) {
    for (const [path, what] of repeatables(document.request)) {
      const [earlier, place] = [seen.get(what.toLowerCase()), document.places.get(path)];
      if (!place) continue;
      if (earlier && earlier.document !== document)
        throw faultAt(place, `${what} is also at ${placeText(earlier.place)}; keep one`);
      seen.set(what.toLowerCase(), { document, place });
    }
  }
}

/** Reads fleet files as one. Only files that name their namespace create it, so a mistyped option makes none. */
export function readFleet(...sources: TextFile[]): Fleet {
  const documents = sources.flatMap(documentsOf);
  refuseRepeats(documents);
  const fleet: Fleet = {
    request: create(ApplyFleetRequestSchema),
    places: new Map(),
    ownPaths: new Map(),
    warnings: [...sources, ...documents].flatMap(({ warnings }) => warnings),
    blanks: new Map(documents.flatMap(({ blanks }) => [...blanks])),
  };
  for (const document of documents) {
    joinSettings(fleet, document);
    joinSections(fleet, document);
  }
  fleet.request.createNamespace = fleet.request.namespace !== "";
  return fleet;
}
