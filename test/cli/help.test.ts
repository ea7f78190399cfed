import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { choicesOf } from "../../src/cli/shared/arguments.js";
import { ROOT, runCli } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";

const program = await createProgram("0.0.0");
const family = (command: Command): Command[] => [command, ...command.commands.flatMap(family)];
const named = (name: string): Command => program.commands.find((command) => command.name() === name) as Command;

function helpOf(command: Command): string {
  let text = "";
  command.configureOutput({ getOutHelpWidth: () => 80, writeOut: (part) => (text += part) }).outputHelp();
  return text;
}

test("every command is in a group and takes one line of the help, with the main three first", () => {
  const help = helpOf(program);
  expect(program.commands.slice(0, 3).map((command) => command.name())).toEqual(["lease", "release", "explain"]);
  for (const command of program.commands) {
    const group = help.split("\n\n").find((part) => part.startsWith(`${command.helpGroup()}\n`)) ?? "";
    const lines = group.split("\n").map((line) => line.trim().replace(/ +/, " "));
    expect(lines).toContain(`${command.name()} ${command.summary() || command.description()}`);
  }
});

test("every help fits 80 columns", () => {
  const lines = family(program).flatMap((command) => helpOf(command).split("\n"));
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

test("the help of a group has the flags that it takes without a subcommand", () => {
  expect(helpOf(named("tasks"))).toContain("--state <state>");
});

test("the help of a flag names each of its choices", () => {
  for (const option of family(program).flatMap(({ options }) => options)) {
    for (const choice of choicesOf(option) ?? [])
      expect(program.createHelp().optionDescription(option), option.flags).toContain(choice);
  }
});

test("the main commands have examples, and every example's flags exist", () => {
  for (const name of ["lease", "release", "explain", "dispatch", "apply", "serve"])
    expect(helpOf(named(name))).toContain(`Examples:\n  caproute ${name} `);
  for (const command of program.commands) {
    const flags = [program, ...family(command)].flatMap(({ options }) => options.map(({ long }) => long));
    const shown = family(command).flatMap(
      (each) =>
        helpOf(each)
          .split("Examples:")[1]
          ?.match(/--[a-z-]+/g) ?? [],
    );
    expect(flags).toEqual(expect.arrayContaining(shown));
  }
});

test.each([
  [
    "lease",
    `'requirement' (what the work needs, such as tool:github/create_issue; up to 32, with no *); see "caproute lease --help"`,
  ],
  ["rules put r", "'--effect <effect>' not specified (allow or deny)"],
  ["agents put coder", "write one of list, get, create, update,"],
  ["schedules create 0 9 * * * job:a", "five fields in quotes"],
  ["completion", "(your shell: bash, zsh, fish)"],
  ["help tasks retry", "Usage: caproute tasks retry"],
  ["help lease job:a", "Usage: caproute lease"],
  ["help leas", 'error: unknown command "leas"; did you mean "lease"?'],
  ["help tasks rety", 'error: unknown command "rety"; did you mean "retry"?'],
])("`caproute %s` says what to write", async (line, text) => {
  const { stdout, stderr } = await runCli(line.split(" "));
  expect(stdout + stderr).toContain(text);
});

test("docs/reference/commands.md is what `npm run reference` writes", () => {
  const fresh = join(scratchDirectory(), "commands.md");
  execFileSync(process.execPath, ["scripts/command-reference.mjs", fresh], { cwd: ROOT });
  expect(readFileSync(join(ROOT, "docs/reference/commands.md"), "utf8")).toBe(readFileSync(fresh, "utf8"));
});
