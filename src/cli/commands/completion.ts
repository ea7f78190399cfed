// Completion is a table made from the program's tree, and a few lines in each shell that walk it. No Tab starts Node.
import { Argument, Command, type Option } from "commander";
import { choicesOf, examples } from "../shared/arguments.js";
import { defaultOf } from "../shared/list-command.js";

type Offer = readonly [word: string, meaning?: string];

/**
 * The key `caproute tasks` has what follows that command, `caproute tasks -` its flags, and `caproute tasks --state` the
 * values of a flag that takes one.
 */
type Row = readonly [key: string, offers: readonly Offer[]];

/** Stands in the table for the shell's own completion of files. */
const FILES = "/";
const PATH_NAME = /[<[](path|file|source)(\.\.\.)?[>\]]/;

function valuesOf(taker: Option | Argument): Offer[] {
  const isPath = PATH_NAME.test("flags" in taker ? taker.flags : `<${taker.name()}>`) && !choicesOf(taker);
  return isPath ? [[FILES]] : (choicesOf(taker) ?? []).map((choice) => [choice]);
}

/** A menu has room for the first clause only. */
function gist(text: string): string {
  return text.replace(/(; | \().*/s, "");
}

function flagRows(key: string, options: readonly Option[]): Row[] {
  return options
    .filter(({ required }) => required)
    .flatMap((option) =>
      [option.short, option.long].filter(Boolean).map((flag): Row => [`${key} ${flag}`, valuesOf(option)]),
    );
}

function rowsOf(command: Command, key: string): Row[] {
  const help = command.createHelp();
  const own = help.visibleOptions(defaultOf(command) ?? command);
  const flags = [...own, ...help.visibleGlobalOptions(command).filter(({ long }) => long !== "--version")];
  const children = help.visibleCommands(command).filter((child) => !command.parent || child.name() !== "help");
  const named = children.map((child): Offer => [child.name(), gist(help.subcommandDescription(child))]);
  return [
    [key, [...named, ...command.registeredArguments.slice(0, 1).flatMap(valuesOf)]],
    [`${key} -`, flags.map(({ long = "", description }) => [long, gist(description)])],
    ...flagRows(key, own),
    ...children.flatMap((child): Row[] =>
      child.name() === "help"
        ? [[`${key} help`, named]]
        : [child.name(), ...child.aliases()].flatMap((name) => rowsOf(child, `${key} ${name}`)),
    ),
  ];
}

/** A line for each different list of offers, with all the keys that have it. */
function linesOf(
  rows: readonly Row[],
  wordOf: (offer: Offer) => string,
  line: (keys: string[], words: string) => string,
) {
  const keysByWords = new Map<string, string[]>();
  for (const [key, offers] of rows) {
    const words = offers.map(wordOf).join(" ");
    keysByWords.set(words, [...(keysByWords.get(words) ?? []), key]);
  }
  return Array.from(keysByWords, ([words, keys]) => line(keys, words)).join("\n");
}

const shQuoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
const fishQuoted = (text: string): string => `'${text.replace(/['\\]/g, "\\$&")}'`;

/** What bash and zsh share. `_caproute_walk` takes the words up to the cursor, and sets `offers`. */
function walker(rows: readonly Row[], wordOf: (offer: Offer) => string): string {
  return `_caproute_row() {
  case $1 in
${linesOf(rows, wordOf, (keys, words) => `    ${keys.map(shQuoted).join("|")}) offers=(${words}) ;;`)}
    *) offers=(); return 1 ;;
  esac
}

_caproute_walk() {
  local at=caproute flag= given=
  while [ $# -gt 1 ]; do
    if [ -n "$flag" ]; then flag=
    elif [ "$1" = -- ]; then offers=(${FILES}); return
    elif [[ $1 == -?* ]]; then { _caproute_row "$at $1" || _caproute_row "caproute $1"; } && flag=$1
    elif [[ -z $given && $1 != - ]] && _caproute_row "$at $1"; then at="$at $1"
    else given=1
    fi
    shift
  done
  [[ -z $flag && $1 == --*=* ]] && flag=\${1%%=*}
  if [ -n "$flag" ]; then _caproute_row "$at $flag" || _caproute_row "caproute $flag"
  elif [[ $1 == -* ]]; then _caproute_row "$at -"
  else _caproute_row "$at"; [[ -z $given || \${offers[*]} == ${FILES} ]] || offers=()
  fi
}`;
}

function bash(rows: readonly Row[]): string {
  return `${walker(rows, ([word]) => word)}

_caproute() {
  # COMP_WORDS would be split at every colon and equals sign.
  local line=\${COMP_LINE:0:COMP_POINT} IFS=$' \\t\\n' words offers
  read -a words <<<"$line"
  [[ $line == *[^\\\\][[:space:]] ]] && words+=("")
  _caproute_walk "\${words[@]:1}"
  COMPREPLY=()
  if [ "\${offers[*]}" = ${FILES} ]; then compopt -o default 2>/dev/null
  else COMPREPLY=($(compgen -W "\${offers[*]}" -- "$2"))
  fi
}

complete -F _caproute caproute`;
}

function zsh(rows: readonly Row[]): string {
  return `#compdef caproute

${walker(rows, ([word, meaning]) => (meaning ? shQuoted(`${word}:${meaning}`) : word))}

_caproute() {
  local -a offers
  _caproute_walk "\${(@)words[2,CURRENT]}"
  compset -P 1 '--*='
  if [ "\${offers[*]}" = ${FILES} ]; then _files; else _describe caproute offers; fi
}

# The first is for a file in $fpath, and the second for \`source\`.
if [ "\${funcstack[1]}" = _caproute ]; then _caproute "$@"; else compdef _caproute caproute; fi`;
}

function fish(rows: readonly Row[]): string {
  const wordOf = ([word, meaning]: Offer): string => (meaning ? `${word}\\t${fishQuoted(meaning)}` : word);
  const line = (keys: string[], words: string): string =>
    `    case ${keys.map(fishQuoted).join(" ")}\n      string join \\n -- ${words}`;
  return `function __caproute_row
  switch $argv[1]
${linesOf(rows, wordOf, line)}
    case '*'
      return 1
  end
  return 0
end

function __caproute_offers
  set -l at caproute
  set -l flag
  set -l given
  for word in (commandline -opc)[2..]
    if set -q flag[1]
      set flag
    else if test "$word" = --
      echo ${FILES}
      return
    else if string match -qr -- '^-.' $word
      __caproute_row "$at $word" >/dev/null; or __caproute_row "caproute $word" >/dev/null; and set flag $word
    else if not set -q given[1]; and test "$word" != -; and __caproute_row "$at $word" >/dev/null
      set at "$at $word"
    else
      set given 1
    end
  end
  set -l word (commandline -ct)
  if set -q flag[1]
    __caproute_row "$at $flag"; or __caproute_row "caproute $flag"
  else if set flag (string match -r -- '^--[^=]+(?==)' "$word")
    begin; __caproute_row "$at $flag"; or __caproute_row "caproute $flag"; end | string replace -r -- '^(?=\\w)' "$flag="
  else if string match -q -- '-*' "$word"
    __caproute_row "$at -"
  else if set -q given[1]
    __caproute_row $at | string match ${FILES}
  else
    __caproute_row $at
  end
end

complete -c caproute -e
complete -c caproute -f -a '(__caproute_offers | string match -v ${FILES})'
complete -c caproute -F -n 'contains -- ${FILES} (__caproute_offers)'`;
}

const SCRIPTS = { bash, zsh, fish };

/** `wholeProgram` is needed because a run loads only the command that it names. */
export function completionCommand(wholeProgram: () => Promise<Command>): Command {
  return new Command("completion")
    .summary("print a script that completes commands in your shell")
    .description(
      "Prints a script that completes commands, flags, their choices and paths. Save it again after an upgrade. " +
        "Make its folder first, if that is missing. In zsh the folder must be in $fpath.",
    )
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(SCRIPTS)))
    .addHelpText(
      "after",
      examples(
        "completion bash > ~/.local/share/bash-completion/completions/caproute",
        "completion zsh > ~/.zfunc/_caproute",
        "completion fish > ~/.config/fish/completions/caproute.fish",
      ),
    )
    .action(async (shell: keyof typeof SCRIPTS) => {
      process.stdout.write(`${SCRIPTS[shell](rowsOf(await wholeProgram(), "caproute"))}\n`);
    });
}
