#!/usr/bin/env node
import { createRequire } from "node:module";
import { checkHelpTopic } from "./help.js";
import { createProgram } from "./program.js";
import { EXIT, Finished, messageOf } from "./shared/failure.js";
import { printError } from "./shared/output.js";

// A reader such as `head` may leave early. The command still finishes, so its exit status stays true.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    process.exitCode = EXIT.error;
    if (stream === process.stdout) printError(`cannot write the output: ${error.message}`);
  });
}

try {
  const { version } = createRequire(import.meta.url)("../../../package.json") as { version: string };
  const given = process.argv.slice(2);
  // Commander's own `help` reads only one name.
  const args = given[0] === "help" && given.length > 2 ? [...given.slice(1), "--help"] : given;
  const program = await createProgram(version, args);
  if (given[0] === "help") checkHelpTopic(program, given.slice(1));
  await program.parseAsync(args, { from: "user" });
} catch (error) {
  if (!(error instanceof Finished)) {
    printError(messageOf(error));
    process.exitCode = EXIT.error;
  }
}
