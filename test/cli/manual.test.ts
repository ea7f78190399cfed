import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.js";
import { ROOT } from "../support/process.js";
import { pages } from "./page-examples.js";

const FENCED = /(?:<!-- (.*) -->\n)?```(\w*)\n([\s\S]*?)```/g;
/** The tests that run the `js` blocks of the pages that they name. pages.test.ts runs every `sh` block. */
const RUNNERS = [
  "test/tracing/one-trace.test.ts",
  "test/a2a/with-tokens.test.ts",
  "test/sdk/client.test.ts",
  "test/sdk/watch.test.ts",
];
/** Their lone flags are those of the test runner, the fault test and the benchmark. */
const ABOUT_OTHER_PROGRAMS = /(testing|performance)\.md$/;

const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");
const proseOf = (page: string): string => read(page).replace(FENCED, "");
const captures = (text: string, pattern: RegExp): string[] => Array.from(text.matchAll(pattern), ([, it = ""]) => it);
const linksIn = (text: string): string[] => captures(text, /\]\((?!https?:)([^)]+)\)/g);
const blocksOf = (page: string) =>
  Array.from(read(page).matchAll(FENCED), ([, note = "", language = "", code = ""]) => ({ note, language, code }));

/** What `find` finds on any page, each after its page's name. */
function faults(find: (page: string) => string[]): string[] {
  return pages.flatMap((page) => find(page).map((fault) => `${page}: ${fault}`));
}

const anchorOf = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
const anchors = new Map(pages.map((page) => [page, captures(proseOf(page), /^#+ (.*)/gm).map(anchorOf)]));

function resolves(page: string, link: string): boolean {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return anchor === undefined ? existsSync(join(ROOT, target)) : (anchors.get(target) ?? []).includes(anchor);
}

test("every relative link and anchor resolves", () => {
  expect(faults((page) => linksIn(proseOf(page)).filter((link) => !resolves(page, link)))).toEqual([]);
});

test("the README's tables list every page of the manual, once", () => {
  const listed = linksIn(captures(read("README.md"), /^(\|.*)/gm).join("\n"));
  expect(listed.sort()).toEqual(pages.filter((page) => page.startsWith("docs")).sort());
});

test("every js block is run by a test, or says why not", () => {
  const unrun = (page: string): string[] =>
    blocksOf(page)
      .filter(({ note }) => !/^(not run|file): \S/.test(note))
      .filter(({ language }) => language === "js" && RUNNERS.every((runner) => !read(runner).includes(`"${page}"`)))
      .map(({ code }) => code);
  expect(faults(unrun)).toEqual([]);
});

test("every test that the guarantees cite exists", () => {
  const citations = [...read("docs/reference/guarantees.md").matchAll(/`([a-z]+\/[a-z-]+)`(?:: ([^|`)]+))?/g)];
  expect(citations).not.toHaveLength(0);
  for (const [, file, titles = ""] of citations) {
    const source = read(`test/${file}.test.ts`);
    for (const title of titles.split(";").filter((part) => part.trim() !== "")) {
      const pattern = title.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      const quoted = new RegExp(`["\`]${pattern.replace(/ ?… ?/g, ".*")}( \\(%s\\))?["\`]`);
      expect.soft(quoted.test(source), `${file}: ${title}`).toBe(true);
    }
  }
});

const program = await createProgram("0.0.0");
const childOf = (command: Command, name: string): Command | undefined =>
  command.commands.find((child) => child.name() === name || child.aliases().includes(name));
const family = (command: Command): Command[] => [command, ...command.commands.flatMap(family)];

/** The subcommands and flags in a command's words that it lacks. A flag may be that of any command below the one named. */
function unknownIn(line: string): string[] {
  const words = line.replace(/'[^']*'|"[^"]*"/g, "TEXT").split(/\s+/);
  let command = program;
  for (const word of words) {
    if (command.commands.length === 0 || !/^[a-z][a-z\d-]*$/.test(word)) break;
    const child = childOf(command, word);
    if (child === undefined) return [`${word} in ${line}`];
    command = child;
  }
  const flags = [program, ...family(command)].flatMap(({ options }) => options.map(({ long }) => long));
  return captures(words.join(" "), /(?:^| )(--[a-z][a-z-]*)/g)
    .filter((flag) => flag !== "--help" && !flags.includes(flag))
    .map((flag) => `${flag} in ${line}`);
}

function commandsOf(page: string): string[] {
  const spans = captures(proseOf(page), /`([^`]+)`/g);
  const scripts = blocksOf(page).flatMap(({ language, code }) =>
    language === "sh" ? code.replaceAll("\\\n", "") : [],
  );
  const whole = captures([...spans, ...scripts].join("\n"), /(?:^|npx )caproute ([^|)\n]+)/gm);
  if (ABOUT_OTHER_PROGRAMS.test(page)) return whole;
  return [...whole, ...spans.filter((span) => span.startsWith("--") || childOf(program, span.split(" ")[0] ?? ""))];
}

test("every command and flag that a page shows exists", () => {
  expect(commandsOf("docs/guides/on-call.md")).toEqual(expect.arrayContaining(["tasks get ID", "--dry-run"]));
  expect(["agents show x", "lease job:a --force", "--tll 5m"].flatMap(unknownIn)).toHaveLength(3);
  expect(faults((page) => commandsOf(page).flatMap(unknownIn))).toEqual([]);
});
