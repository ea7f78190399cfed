// Writes the API reference from the comments in proto/, to docs/reference/api.md or to the path given.
import { writeFileSync } from "node:fs";
import { ScalarType } from "@bufbuild/protobuf";
import { REASONS, STATUS } from "../dist/src/core/rejection.js";
import { COMMENTS } from "../dist/src/gen/comments.js";
import { SERVICES } from "../dist/src/sdk/contract.js";

const PACKAGE = "caproute.v1";

const INTRODUCTION = `# API reference

\`npm run reference\` writes this page from the comments in [proto/](../../proto/caproute/v1); edit those instead.

Both ports serve the package \`${PACKAGE}\`. On the HTTP port, a unary RPC is \`POST /${PACKAGE}.SERVICE/METHOD\` with
\`Content-Type: application/json\`, and \`Authorization: Bearer TOKEN\` if the server needs tokens.

| In proto | In JSON |
| --- | --- |
| \`page_size\` | \`pageSize\`; a request may use either. An unknown field is refused |
| A field at its default | Left out of a reply, unless it is \`optional\` or one of a set |
| An enum | The value's name |
| \`int64\` | A string; a request may use a number |
| \`Duration\` | Seconds, such as \`"1.5s"\` |
| \`Timestamp\` | RFC 3339, such as \`"2030-01-31T09:00:00Z"\` |
| \`Struct\`, \`Value\` | Any object, any value |

\`GET /openapi.json\` needs no token, and describes every RPC as OpenAPI 3.1, with these comments and the framing of streams.

| On every RPC | Rule |
| --- | --- |
| Failures | Beside those that it names: a bad field, a missing token or right, an unknown namespace, and the [general errors](server.md#errors) |
| Bounds | A figure here is the default of a [limit](limits.md), if there is one. Ids hold at most 255 characters |
| Pages | A page can be shorter than \`page_size\`, or even empty, so that it stays under 4 MiB and [reads a bounded part](limits.md#lists) of the history. Go on until \`next_page_token\` is empty. A token is good only for its query: change no field but \`page_size\` |
| Etags | A write with a stale \`etag\` is ABORTED, as [concurrent changes](routing.md#concurrent-changes) describes |
| Later versions | May add RPCs, fields, enum values and error reasons, and remove none |`;

const files = Object.values(SERVICES)
  .map((service) => service.file)
  .sort((a, b) => (a.name < b.name ? -1 : 1));

function comment(desc) {
  const text = COMMENTS[desc.typeName ?? `${desc.parent.typeName}.${desc.name}`];
  // Outside code spans, `<` would open a tag.
  return text.replace(/`[^`]*`|</g, (match) => (match === "<" ? "&lt;" : match));
}

function table(heads, rows) {
  const line = (cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [heads, heads.map(() => "---"), ...rows].map(line).join("\n");
}

const code = (text) => `\`${text}\``;
const link = ({ name, typeName }) => (typeName.startsWith(PACKAGE) ? `[${name}](#${name.toLowerCase()})` : name);

function typeOf(field) {
  const named = field.message ?? field.enum;
  const value = named ? link(named) : ScalarType[field.scalar].toLowerCase();
  if (field.fieldKind === "list") return `list of ${value}`;
  if (field.fieldKind === "map") return `map of ${ScalarType[field.mapKey].toLowerCase()} to ${value}`;
  if (field.oneof) return `${value}, one of ${code(field.oneof.name)}`;
  return field.proto.proto3Optional ? `optional ${value}` : value;
}

function serviceSection(service) {
  const rows = service.methods.map((method) => [
    code(method.name),
    link(method.input),
    `${method.methodKind === "unary" ? "" : "stream of "}${link(method.output)}`,
    comment(method),
  ]);
  return [`### ${service.name}`, comment(service), table(["RPC", "Request", "Response", "What it does"], rows)];
}

function messageSection(message) {
  const rows = message.fields.map((field) => [code(field.name), typeOf(field), comment(field)]);
  return [
    `### ${message.name}`,
    comment(message),
    rows.length > 0 ? table(["Field", "Type", "Meaning"], rows) : "It has no fields.",
    ...message.oneofs.map((oneof) => `${code(oneof.name)}: ${comment(oneof)}`),
  ];
}

function enumSection(type) {
  const rows = type.values.map((value) => [code(value.name), comment(value)]);
  return [`### ${type.name}`, comment(type), table(["Value", "Meaning"], rows)];
}

function errorSection() {
  const rows = Object.entries(STATUS).flatMap(([status, number]) => {
    const reasons = Object.keys(REASONS).filter((reason) => REASONS[reason] === status);
    return reasons.length > 0 ? [[`${code(status)} (${number})`, reasons.map(code).join(", ")]] : [];
  });
  return [
    "A refusal has a status code, a message and a `google.rpc.ErrorInfo` in the domain `caproute`. Match on its reason.",
    table(["Code", "Reasons"], rows),
  ];
}

const services = files.flatMap((file) => file.services);
const blocks = [
  INTRODUCTION,
  `${services.map(link).join(", ")}; [errors](#errors), [messages](#messages), [enums](#enums).`,
  "## Services",
  ...services.flatMap(serviceSection),
  "## Errors",
  ...errorSection(),
  "## Messages",
  ...files.flatMap((file) => file.messages).flatMap(messageSection),
  "## Enums",
  ...files.flatMap((file) => file.enums).flatMap(enumSection),
];
writeFileSync(process.argv[2] ?? "docs/reference/api.md", `${blocks.join("\n\n")}\n`);
