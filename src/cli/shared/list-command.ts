import type { Command } from "commander";
import { spellingHint } from "../../files/spelling.js";

/** Adds `list`, which also runs when no subcommand is named, and so is where a misspelt one lands. */
export function addListCommand(parent: Command, description: string): Command {
  return parent
    .command("list", { isDefault: true })
    .description(`${description} (the default)`)
    .allowExcessArguments()
    .hook("preAction", ({ args: [word] }) => {
      if (word === undefined) return;
      const names = parent.commands.map((command) => command.name());
      throw new Error(`unknown command "${parent.name()} ${word}"; ${spellingHint(word, names)}`);
    });
}

/** The subcommand that runs when none is named. */
export function defaultOf(parent: Command): Command | undefined {
  return parent.commands.find((command) => command.name() === "list");
}
