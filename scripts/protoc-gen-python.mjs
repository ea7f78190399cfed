// A buf plugin that writes the Python package's stubs. The modules are laid out as protoc's are, but protoc's load only
// on a runtime as new as that protoc, its services are untyped, and `npm run generate` would have to find it.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import {
  create,
  createFileRegistry,
  fromBinary,
  fromJsonString,
  ScalarType,
  toBinary,
  toJsonString,
} from "@bufbuild/protobuf";
import {
  CodeGeneratorRequestSchema,
  CodeGeneratorResponse_Feature,
  CodeGeneratorResponseSchema,
  FileDescriptorProtoSchema,
  FileDescriptorSetSchema,
} from "@bufbuild/protobuf/wkt";

const NOTICE = '# Generated from proto/ by "npm run generate". Do not edit.';
const SCALARS = { STRING: "str", BYTES: "bytes", BOOL: "bool", DOUBLE: "float", FLOAT: "float" };
const KEYWORDS = new Set(
  `and as assert async await break class continue def del elif else except finally for from global if import in is
  lambda nonlocal not or pass raise return self try while with yield`.split(/\s+/),
);

const moduleOf = (file) => `${basename(file.name)}_pb2`;
const importOf = (file) =>
  `from ${file.name.startsWith("google/protobuf/") ? "google.protobuf" : "caproute.v1"} import ${moduleOf(file)}`;
const snake = (name) => name.replace(/(?<=[a-z\d])(?=[A-Z])/g, "_").toLowerCase();
const indented = (lines) => lines.map((line) => `    ${line}`);
const scalarOf = (scalar) => `_b.${SCALARS[ScalarType[scalar]] ?? "int"}`;

function nameOf({ file, typeName }, within) {
  const name = typeName.slice(file.proto.package.length + 1);
  return file === within ? name : `${moduleOf(file)}.${name}`;
}

/** `google.rpc` is renamed, so that it cannot clash with the copy in googleapis-common-protos. */
function moduleFor(file) {
  const json = toJsonString(FileDescriptorProtoSchema, { ...file.proto, sourceCodeInfo: undefined });
  const renamed = fromJsonString(FileDescriptorProtoSchema, json.replace(/google([./])rpc/g, "caproute$1rpc"));
  const bytes = Buffer.from(toBinary(FileDescriptorProtoSchema, renamed)).toString("base64");
  return [
    "from base64 import b64decode",
    "from google.protobuf import descriptor_pool",
    "from google.protobuf.internal import builder",
    ...file.dependencies.map(importOf),
    `DESCRIPTOR = descriptor_pool.Default().AddSerializedFile(b64decode("${bytes}"))`,
    "builder.BuildMessageAndEnumDescriptors(DESCRIPTOR, globals())",
    "builder.BuildTopDescriptorsAndMessages(DESCRIPTOR, __name__, globals())",
  ];
}

/** A field's type when it is read, and when it is given to the constructor. */
function typesOf(field) {
  const item = field.message ? nameOf(field.message, field.parent.file) : scalarOf(field.scalar);
  const kind = field.message ? "Composite" : "Scalar";
  if (field.fieldKind === "list") return [`_c.Repeated${kind}FieldContainer[${item}]`, `_t.Iterable[${item}]`];
  if (field.fieldKind !== "map") return [item, item];
  const pair = `${scalarOf(field.mapKey)}, ${item}`;
  return [`_c.${field.message ? "Message" : "Scalar"}Map[${pair}]`, `_t.Mapping[${pair}]`];
}

function classFor(message) {
  const fields = message.fields.filter(({ name }) => !KEYWORDS.has(name));
  const parameters = fields.map((field) => `${field.name}: ${typesOf(field)[1]} | None = ...`);
  return [
    `class ${message.name}(_Message):`,
    ...indented([
      ...message.nestedMessages.flatMap(classFor),
      ...fields.map((field) => `${field.name}: ${typesOf(field)[0]}`),
      `def __init__(${["self", ...(fields.length > 0 ? ["*"] : []), ...parameters].join(", ")}) -> None: ...`,
    ]),
  ];
}

const typesFor = (file) => [
  "import builtins as _b",
  "import typing as _t",
  "from google.protobuf.internal import containers as _c",
  "from google.protobuf.message import Message as _Message",
  ...file.dependencies.map(importOf),
  ...file.enums.flatMap(({ values }) => values.map(({ name }) => `${name}: _b.int`)),
  ...file.messages.flatMap(classFor),
];

const enumFor = ({ name, values }) => [
  `class ${name}(IntEnum):`,
  ...indented(values.map(({ localName, number }) => `${localName} = ${number}`)),
];

function serviceFor({ name, typeName, methods }) {
  const lines = methods.map(({ name, methodKind, input, output, idempotency }) => {
    const terms = [`"/${typeName}/${name}"`, nameOf(input), nameOf(output), ...(idempotency ? ["is_read=True"] : [])];
    return `${snake(name)} = ${methodKind === "unary" ? "Unary" : "Stream"}(${terms.join(", ")})`;
  });
  return [`class ${name}(Service):`, ...indented(lines)];
}

const request = fromBinary(CodeGeneratorRequestSchema, readFileSync(0));
const registry = createFileRegistry(create(FileDescriptorSetSchema, { file: request.protoFile }));
const files = request.fileToGenerate.map((name) => registry.getFile(name));
const written = {};
for (const file of files) {
  written[`${moduleOf(file)}.py`] = moduleFor(file);
  written[`${moduleOf(file)}.pyi`] = typesFor(file);
}
if (files.some(({ services }) => services.length > 0)) {
  written["__init__.py"] = [];
  written["enums.py"] = ["from enum import IntEnum", ...files.flatMap(({ enums }) => enums.flatMap(enumFor))];
  written["services.py"] = [
    "from caproute._rpc import Service, Stream, Unary",
    ...files.map(importOf),
    ...files.flatMap(({ services }) => services.flatMap(serviceFor)),
  ];
}
const response = create(CodeGeneratorResponseSchema, {
  supportedFeatures: BigInt(CodeGeneratorResponse_Feature.PROTO3_OPTIONAL),
  file: Object.entries(written).map(([name, lines]) => ({ name, content: `${[NOTICE, ...lines].join("\n")}\n` })),
});
process.stdout.write(toBinary(CodeGeneratorResponseSchema, response));
