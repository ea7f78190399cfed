// npm's `prepare` step: it builds what `npm pack` and an install from git are about to pack.
import { realpathSync } from "node:fs";

// npm also runs this step for these commands in a checkout. They must not build: ensure-built.mjs runs `npm ci` itself,
// an install may leave out the compiler, and `npx caproute` must not rewrite the files of a running server.
const NOT_PACKING = ["ci", "install", "exec"];

const { npm_command: command, npm_config_local_prefix: project = ".", npm_config_global: global } = process.env;
const inCheckout = global !== "true" && realpathSync(project) === realpathSync(new URL("..", import.meta.url));

// npm would link the command to its temporary clone, delete the clone, and report success.
if (global === "true" && process.env._PACOTE_NO_PREPARE_ && process.env.npm_config_install_links !== "true") {
  console.error('a global install from git needs "--install-links"; add it to the command');
  process.exit(1);
}

// The build's own tools go into the clone, also when the package is installed globally.
delete process.env.npm_config_global;
if (!(inCheckout && NOT_PACKING.includes(command))) await import("./ensure-built.mjs");
