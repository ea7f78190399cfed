// How `--help` is laid out. The words are each command's own.

import { type Command, Help, type HelpConfiguration } from "commander";
import { spellingHint } from "../files/spelling.js";
import { EXIT } from "./shared/failure.js";
import { defaultOf } from "./shared/list-command.js";
import { printable } from "./shared/output.js";

export const EXIT_MEANINGS: Readonly<Record<number, string>> = {
  0: "done",
  [EXIT.error]: "an error, given on standard error",
  [EXIT.refused]: "the work was refused (busy or unroutable), or no task can start",
  [EXIT.lostRoutes]: "a dry run with --fail-on-lost-routes could not rule them out",
  [EXIT.taskFailed]: "the task failed or was cancelled",
  [EXIT.differs]: "the files given to diff differ from the namespace",
};

export const COMMAND_HELP: HelpConfiguration = {
  minWidthToWrap: 20,
  subcommandTerm: (command) => Help.prototype.subcommandTerm(command).replace(" [options]", ""),
  // `tasks --state failed` is `tasks list --state failed`, so the help of `tasks` has to show that flag.
  visibleOptions(command) {
    const byDefault = defaultOf(command);
    return Help.prototype.visibleOptions(byDefault ?? command);
  },
  // Subcommands come before flags, and the options that every command shares are only named.
  formatHelp(command, help) {
    const sections = Help.prototype.formatHelp.call(help, command, help).trimEnd().split("\n\n");
    const [usage = "", description = "", ...lists] = sections.filter((part) => !part.startsWith("Global Options:"));
    lists.sort((a, b) => Number(b.startsWith("Commands:")) - Number(a.startsWith("Commands:")));
    const shared = help.visibleGlobalOptions(command).flatMap(({ long }) => (long === "--version" ? [] : [long]));
    if (shared.length > 0)
      lists.push(help.boxWrap(`Also ${shared.join(", ")}; see "caproute --help".`, help.helpWidth ?? 80));
    return `${[usage, description, ...lists].join("\n\n")}\n`;
  },
};

/** Commander's message for a mistake in the command line, with what was wanted and where to read more. */
export function usageError(text: string, command: Command): string {
  const [, missing] = /^error: (?:missing required argument|required option) '(.*)'/.exec(text) ?? [];
  const wanted =
    command.registeredArguments.find((argument) => argument.name() === missing) ??
    command.options.find(({ flags }) => flags === missing);
  const path = (each: Command): string => (each.parent ? `${path(each.parent)} ` : "") + each.name();
  const choices = wanted?.argChoices ? `: ${wanted.argChoices.join(", ")}` : "";
  // The message for a bad value already says what to write.
  const more = text.includes("is invalid") ? "" : `; see "${path(command)} --help"`;
  return printable(text.trim() + (wanted ? ` (${wanted.description}${choices})` : "") + more);
}

/** Commander answers `help leas` with the whole help, and does not say that the name is wrong. */
export function checkHelpTopic(command: Command, [word, ...rest]: readonly string[]): void {
  if (word === undefined || word === "help" || word.startsWith("-") || command.commands.length === 0) return;
  const child = command.commands.find((each) => [each.name(), ...each.aliases()].includes(word));
  if (!child) {
    const names = command.commands.map((each) => each.name());
    throw new Error(`unknown command "${word}"; ${spellingHint(word, names)}`);
  }
  checkHelpTopic(child, rest);
}

/** Commands come first, by their names alone, so that each takes one line. */
export const PROGRAM_HELP: HelpConfiguration = {
  formatHelp(program, help) {
    const section = (heading: string, rows: [string, string][], width: number): string[] =>
      help.formatItemList(
        heading,
        rows.map(([term, text]) => help.formatItem(term, width, text, help)),
        help,
      );
    const commands = help.visibleCommands(program);
    const nameWidth = Math.max(...commands.map((command) => command.name().length));
    const rowOf = (command: Command): [string, string] => [command.name(), help.subcommandDescription(command)];
    return [
      "Usage: caproute <command> [options]",
      "",
      help.boxWrap(program.description(), help.helpWidth ?? 80),
      "",
      ...[...help.groupItems(commands, commands, (command) => command.helpGroup())].flatMap(([heading, group]) =>
        section(heading, group.map(rowOf), nameWidth),
      ),
      ...section(
        "Options of the commands that call a server:",
        help.visibleOptions(program).map((option) => [option.flags, help.optionDescription(option)]),
        help.longestOptionTermLength(program, help),
      ),
      ...section("Exit status:", Object.entries(EXIT_MEANINGS), 1),
    ].join("\n");
  },
};
