// Writes the command reference from the program's own tree, to docs/reference/commands.md or to the path given.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { EXIT_MEANINGS } from "../dist/src/cli/help.js";
import { createProgram } from "../dist/src/cli/program.js";

const INTRODUCTION = `# Commands

Every command, with its arguments and flags. \`caproute COMMAND --help\` says the same, with examples. \`npm run reference\`
writes this page from that help; edit [src/cli](../../src/cli) instead.

A duration has a unit: \`500ms\`, \`30s\`, \`5m\`, \`2h\`, \`1d\` or \`1h30m\`. A time has a zone, such as \`2026-03-01T09:00Z\`. A
flag beats its variable. A switch's variable is \`true\` or \`false\`.`;

/** A flag that so many commands share is described once. */
const OFTEN = 4;
const CODE = /(?<![\w-])(--auth (?:none|token)\b|--[a-z][a-z-]*|CAPROUTE_\w*|\w+:[\w/*{}.:-]*[\w*}]|'[^' ]*\*[^' ]*')/;

const program = await createProgram("");
const help = program.createHelp();
const code = (text) => `\`${text}\``;
const family = (command) => [command, ...command.commands.flatMap(family)];
const pathOf = (command) =>
  command.parent === program ? command.name() : `${pathOf(command.parent)} ${command.name()}`;
const link = (command) => `[${pathOf(command)}](#${pathOf(command).replaceAll(" ", "-")})`;
const flagsOf = (command) => command.options.filter(({ hidden, long }) => !hidden && long !== "--version");
const identity = (option) => option.flags + help.optionDescription(option) + option.mandatory;

function marked(text) {
  const parts = text.split(CODE);
  return parts.map((part, at) => (at % 2 ? code(part) : part.replace(/[*<[]/g, "\\$&"))).join("");
}

const prose = (text) => marked(text).replace(/^[a-z]/, (letter) => letter.toUpperCase());

/** The columns that have something in them. */
function table(heads, rows) {
  if (rows.length === 0) return [];
  const used = (_, at) => rows.some((row) => row[at]);
  const line = (cells) =>
    `| ${cells
      .filter(used)
      .map((cell = "") => cell.replaceAll("|", "\\|"))
      .join(" | ")} |`;
  return [[heads, heads.map(() => "---"), ...rows].map(line).join("\n")];
}

/** The help gives a default or a variable that commander does not know of in brackets. */
function rowOf(term, { description, argChoices, defaultValue, defaultValueDescription, envVar, mandatory }) {
  const stated = (what) => new RegExp(` \\(${what}: ([^)]*)\\)`);
  const [statedDefault, statedVariable] = ["default", "env"].map((what) => stated(what).exec(description)?.[1]);
  const meaning = description.replace(stated("default"), "").replace(stated("env"), "");
  const value = defaultValueDescription ?? defaultValue;
  const variable = envVar ?? statedVariable;
  return [
    code(term),
    prose(meaning) + (argChoices ? `: ${argChoices.map(code).join(", ")}` : ""),
    mandatory ? "required" : value === undefined ? marked(statedDefault ?? "") : marked(String(value)),
    variable ? code(variable) : "",
  ];
}

const HEADS = ["Argument or flag", "Meaning", "Default", "Variable"];
const users = new Map();
for (const command of family(program))
  for (const option of flagsOf(command)) users.set(identity(option), [...(users.get(identity(option)) ?? []), command]);

function section(command) {
  const describerOf = (option) =>
    users.get(identity(option)).length < OFTEN ? command : users.get(identity(option))[0];
  const own = flagsOf(command).filter((option) => describerOf(option) === command);
  const flagRows = (heading) =>
    own.filter(({ helpGroupHeading }) => helpGroupHeading === heading).map((option) => rowOf(option.flags, option));
  const headings = new Set(own.flatMap(({ helpGroupHeading }) => helpGroupHeading ?? []));
  const shared = [...new Set(flagsOf(command).map(describerOf))]
    .filter((other) => other !== command)
    .map((other) => {
      const flags = flagsOf(command).filter((option) => describerOf(option) === other);
      return `As for ${link(other)}: ${flags.map(({ long }) => code(long)).join(", ")}.`;
    });
  const usage = `caproute ${pathOf(command)} ${command.usage().replace(/\[options\] ?/g, "")}`.trim();
  const aliases = command.aliases().map((alias) => ` It is also called ${code(alias)}.`);
  const text = prose(command.description()).replace(/\.?$/, ".") + aliases.join("");
  const names = command.registeredArguments.map((argument) => rowOf(`<${argument.name()}>`, argument));
  const isShort = names.length < 2 && own.length === 0;
  const inline = names.map(
    ([name, meaning, byDefault]) => ` ${name}: ${meaning}.${byDefault && ` Default: ${byDefault}.`}`,
  );
  return [
    `${command.parent === program ? "###" : "####"} ${pathOf(command)}`,
    command.commands.length > 0 ? text : `${code(usage)}: ${text}${isShort ? inline.join("") : ""}`,
    ...(isShort ? [] : table(HEADS, [...names, ...flagRows(undefined)])),
    ...[...headings].flatMap((heading) => [heading, ...table(HEADS.with(0, "Flag"), flagRows(heading))]),
    ...(shared.length > 0 ? [shared.join(" ")] : []),
  ];
}

const groups = [...help.groupItems(program.commands, program.commands, (command) => command.helpGroup().slice(0, -1))];
const blocks = [
  INTRODUCTION,
  ...table(
    ["Job", "Commands"],
    groups.map(([job, commands]) => [job, commands.map(link).join(", ")]),
  ),
  "## Shared options",
  "Every command that calls a server takes these, before or after its name.",
  ...table(
    HEADS.with(0, "Flag"),
    flagsOf(program).map((option) => rowOf(option.flags, option)),
  ),
  "## Exit status",
  ...table(
    ["Status", "Means"],
    Object.entries(EXIT_MEANINGS).map(([status, meaning]) => [status, prose(meaning)]),
  ),
  ...groups.flatMap(([job, commands]) => [`## ${job}`, ...commands.flatMap(family).flatMap(section)]),
];
const path = process.argv[2] ?? "docs/reference/commands.md";
mkdirSync(dirname(path), { recursive: true });
writeFileSync(path, `${blocks.join("\n\n")}\n`);
