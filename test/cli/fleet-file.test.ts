import { toJson } from "@bufbuild/protobuf";
import { expect, test } from "vitest";
import { readFleet } from "../../src/cli/input/fleet.js";
import { readMessage } from "../../src/cli/input/message.js";
import { decodeText } from "../../src/files/text.js";
import { readYaml } from "../../src/files/yaml.js";
import { ApplyFleetRequestSchema } from "../../src/gen/caproute/v1/admin_pb.js";
import { ExplainResponseSchema, LeaseRequestSchema, ObstacleKind } from "../../src/gen/caproute/v1/routing_pb.js";

function read(content: string | Buffer, file = "f.yaml"): unknown {
  return toJson(ApplyFleetRequestSchema, readFleet(decodeText(file, Buffer.from(content))).request);
}

test("the key decides a value's type, in any spelling of the key", () => {
  expect(
    read('allowAll: YES\nagents:\n- {name: no, version: 1.10, capacity: "4", accepts-tasks: On, capabilities: a:b}'),
  ).toEqual({
    allowAll: true,
    agents: [{ name: "no", version: "1.10", capacity: 4, acceptsTasks: true, capabilities: ["a:b"] }],
  });
  expect(read('// fleet\n{"agents": [{"name": "a", /* kept */ "version": 1.10,},]}', "f.json")).toEqual({
    agents: [{ name: "a", version: "1.10" }],
  });
});

test("only a file that names a namespace creates one", () => {
  expect(read("namespace: x\nallow_all: no")).toEqual({ namespace: "x", createNamespace: true, allowAll: false });
  expect(read("namespace:\nagents: []")).toEqual({});
});

test("only the switches that are written are set", () => {
  expect(read("agents: [{name: a, disabled: false}, {name: b}, {name: c, draining: yes}]")).toHaveProperty(
    "agentStates",
    [
      { agentName: "a", disabled: false },
      { agentName: "c", draining: true },
    ],
  );
});

test("an agent's own keys win over merged ones", () => {
  expect(read("x-base: &base {capacity: 2, version: a}\nagents:\n- {version: b, <<: *base, name: n}")).toEqual({
    agents: [{ name: "n", capacity: 2, version: "b" }],
  });
});

test.each(["2030-03-01T08:00:00Z", "2030-03-01 09:00+01:00", "2030-03-01 09:00:00 +0100"])("%s is a time", (time) => {
  expect(read(`schedules:\n- start_time: ${time}`)).toEqual({ schedules: [{ startTime: "2030-03-01T08:00:00Z" }] });
});

const TEXT = "agents:\r\n  - name: a\r\n    description: é – €\r\n";

test.each([
  ["UTF-8 with a mark", Buffer.from(`\ufeff${TEXT}`)],
  ["UTF-16LE", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
  ["Windows-1252", Buffer.from(TEXT.replace("–", "\x96").replace("€", "\x80"), "latin1")],
])("%s reads as the same text", (_name, bytes) => {
  expect(read(bytes)).toEqual({ agents: [{ name: "a", description: "é – €" }] });
});

test.each([
  ["agents:\n- name: a\n  capcity: 2", 'f.yaml:3: unknown key "capcity" in agents[0]; did you mean "capacity"?'],
  ["validate_only: false", 'f.yaml:1: unknown key "validate_only"'],
  ["agents:\n- capabilities:\n  - *\n", /^f.yaml:3: .*in quotes, as "\*"/],
  ["agents:\n- capabilities: [a:b, *]\n", /^f.yaml:2: .*in quotes, as "\*"/],
  ["agents:\n- capabilities:\n  - *:deploy\n", /^f.yaml:3: .*in quotes, as "\*:deploy"/],
  ["agents:\n- capabilities:\n  - tool: x", /^f.yaml:3: .*leave out the space after a colon/],
  ["agents:\n- capabilities:\n  - !tool:x", /^f.yaml:3: .*quotes/],
  ["agents: []\nagents: []", 'f.yaml:2: "agents" is already set on line 1'],
  ["allow_all: no\nallowAll: yes", 'f.yaml:2: "allowAll" is already set on line 1'],
  ["allow_all: maybe", 'f.yaml:1: allow_all must be true or false, but is "maybe"'],
  ["agents:\n- capacity: 1.000", "f.yaml:2: agents[0].capacity must be a whole number"],
  ["agents:\n- capacity: 99999999999", "f.yaml:2: agents[0].capacity must be a smaller number"],
  ["agents:\n\t- name: a", "f.yaml:2: is indented with a tab"],
  ["allow_all: yes\n---\nallow_all: no", 'f.yaml:3: allow_all is "false" here, but "true" at f.yaml:1'],
  ["namespace: a\n---\nnamespace: b", 'f.yaml:3: namespace is "b" here, but "a" at f.yaml:1'],
  [
    "workloads: [{flow: job, name: A}]\n---\nworkloads: [{flow: job, name: a}]",
    'f.yaml:3: the job "a" is also at f.yaml:1',
  ],
  [
    "agents: [{name: a, disabled: no}]\n---\nagent_states: [{agent_name: A, disabled: yes}]",
    /^f.yaml:3: .* also at f.yaml:1/,
  ],
  ["prune: [rules]", 'f.yaml:1: unknown key "prune"'],
  ["force: true", 'f.yaml:1: unknown key "force"'],
  ["connections:\n- secret: hunter2", /^f.yaml:2: a fleet file holds no secret; [a-z ,_]+$/],
  ["schedules:\n- cron: */5 * * * 1,3 # often", /^f.yaml:2: .*as "\*\/5 \* \* \* 1,3"$/],
  ["schedules:\n- cron: @daily", /^f.yaml:2: .*in quotes/],
  ["schedules:\n- start_time: 2030-03-01 09:00", "f.yaml:2: schedules[0].start_time must be a time with its zone"],
  ["schedules:\n- input: {id: 12345678901234567890}", "f.yaml:2: schedules[0].input.id is a whole number too large"],
  ["schedules:\n- input: [a]", "f.yaml:2: schedules[0].input must be a mapping"],
  ["subscriptions:\n- input_mapping: {a: {pointer: /a, literal: 1}}", /^f.yaml:2: .* has both pointer and literal/],
  ["agents: &a [*a]", "f.yaml:1: no anchor"],
  ["```yaml\nagents: []\n```\n", "f.yaml:1: is a Markdown fence"],
  ["namespace:\u00a0a\nagents: []", "f.yaml:1: holds a no-break space"],
  ["agents:\n- name: a\n\u00a0\u00a0allow_all: yes", "f.yaml:3: is indented with no-break spaces"],
  ["# nothing\n", "f.yaml: is empty"],
  ["PK\x03\x04\0\0", "f.yaml: is not text"],
])("%j is refused with its line and cause", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test.each([
  ['{"agents": [\n{"name": "a"}\n{"name": "b"}]}', "f.json:3: is not valid JSON: comma expected"],
  ['{"agents": [],\n"agents": []}', 'f.json:2: "agents" is already set on line 1'],
  ['{"agents": []}\n}', "f.json:2: is not valid JSON"],
  ['{"agents": [\n{"capacity": NaN}]}', "f.json:2: is not valid JSON: NaN is not a number that JSON has"],
  ['{"agents": [-Infinity]}', "-Infinity is not a number"],
  ['{"allow_all": True}', "True must be written in lower case"],
  ['{"agents": None}', "None must be written null"],
  ['{"agents": [.5]}', ".5 needs a digit before its point"],
  ["{nan: 1}", "need straight double quotes"],
  ["[".repeat(100_000), "f.json:1: is nested more than 72 deep"],
])("bad JSON is refused with its line and cause (%#)", (content, message) => {
  expect(() => read(content, "f.json")).toThrow(message);
});

test("aliases cannot multiply without bound", () => {
  const levels = Array.from({ length: 30 }, (_, level) => `x-${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);
  expect(() => read(["x-0: &a0 x", ...levels].join("\n"))).toThrow("aliases expand to more than");
});

test("enums, durations and maps of any message are read by its descriptor", () => {
  const text =
    "candidates: [{obstacles: [{kind: At_Capacity}, {kind: OBSTACLE_KIND_OFFLINE}]}]\n---\n{ttl: 1h30m, labels: {n: 1.10}}\n---\noutcome: bussy";
  const [enums, others, misspelt] = readYaml(decodeText("f.yaml", Buffer.from(text)));
  if (!enums || !others || !misspelt) throw new Error("three documents were written");
  expect(readMessage(ExplainResponseSchema, enums).message.candidates[0]?.obstacles.map(({ kind }) => kind)).toEqual([
    ObstacleKind.AT_CAPACITY,
    ObstacleKind.OFFLINE,
  ]);
  expect(readMessage(LeaseRequestSchema, others).message).toMatchObject({
    ttl: { seconds: 5400n },
    labels: { n: "1.10" },
  });
  expect(() => readMessage(ExplainResponseSchema, misspelt)).toThrow(
    'f.yaml:5: outcome cannot be "bussy"; did you mean "busy"?',
  );
});
