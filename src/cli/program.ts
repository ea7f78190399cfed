import { Command } from "commander";
import { agentsCommand } from "./commands/agents.js";
import { applyCommand } from "./commands/apply.js";
import { approvalsCommand } from "./commands/approvals.js";
import { bridgeCommand } from "./commands/bridge.js";
import { capabilitiesCommand } from "./commands/capabilities.js";
import { connectionsCommand } from "./commands/connections.js";
import { decisionsCommand } from "./commands/decisions.js";
import { deliveriesCommand } from "./commands/deliveries.js";
import { dispatchCommand } from "./commands/dispatch.js";
import { driftCommand } from "./commands/drift.js";
import { eventsCommand } from "./commands/events.js";
import { executorsCommand } from "./commands/executors.js";
import { explainCommand } from "./commands/explain.js";
import { exportCommand } from "./commands/export.js";
import { importCommand } from "./commands/import.js";
import { leaseCommand, releaseCommand, renewCommand } from "./commands/lease.js";
import { leasesCommand } from "./commands/leases.js";
import { manifestCommand } from "./commands/manifest.js";
import { namespacesCommand } from "./commands/namespaces.js";
import { preferencesCommand } from "./commands/preferences.js";
import { quotasCommand } from "./commands/quotas.js";
import { resolveCommand } from "./commands/resolve.js";
import { rosterCommand } from "./commands/roster.js";
import { rulesCommand } from "./commands/rules.js";
import { schedulesCommand } from "./commands/schedules.js";
import { subscriptionsCommand } from "./commands/subscriptions.js";
import { tasksCommand } from "./commands/tasks.js";
import { tokensCommand } from "./commands/tokens.js";
import { waitersCommand } from "./commands/waiters.js";
import { workflowsCommand } from "./commands/workflows.js";
import { workloadsCommand } from "./commands/workloads.js";
import { databaseCommand } from "./database.js";
import { serveCommand } from "./serve.js";
import { addClientOptions, refuseClientOptions } from "./shared/connection.js";
import { EXIT } from "./shared/failure.js";
import { printable } from "./shared/output.js";

const CLIENT_COMMANDS: readonly (() => Command)[] = [
  applyCommand,
  exportCommand,
  importCommand,
  bridgeCommand,
  agentsCommand,
  leaseCommand,
  renewCommand,
  releaseCommand,
  dispatchCommand,
  tasksCommand,
  workloadsCommand,
  executorsCommand,
  workflowsCommand,
  resolveCommand,
  rosterCommand,
  capabilitiesCommand,
  explainCommand,
  leasesCommand,
  waitersCommand,
  schedulesCommand,
  subscriptionsCommand,
  connectionsCommand,
  eventsCommand,
  deliveriesCommand,
  approvalsCommand,
  decisionsCommand,
  driftCommand,
  namespacesCommand,
  rulesCommand,
  quotasCommand,
  preferencesCommand,
  tokensCommand,
  manifestCommand,
];

const OVERVIEW = `
Examples:
  caproute serve --starter
  caproute apply examples/fleet.yaml
  caproute lease tool:github/create_issue --ttl 5m
  caproute explain tool:github/create_issue

Exit status: 0 done, ${EXIT.error} error, ${EXIT.refused} the work was refused (busy or unroutable),
${EXIT.lostRoutes} a dry run with --fail-on-lost-routes could not rule them out, ${EXIT.taskFailed} the task failed or was cancelled.`;

function configureClient(command: Command): Command {
  command.configureHelp({ showGlobalOptions: true });
  // Commander quotes the offending argument in its messages.
  command.configureOutput({ outputError: (text) => process.stderr.write(`${printable(text.trim())}\n`) });
  for (const child of command.commands) configureClient(child);
  return command;
}

function namesCommand(args: readonly string[]): boolean {
  const { operands, unknown } = configureClient(addClientOptions(new Command())).parseOptions([...args]);
  return [...operands, ...unknown].some((word) => !word.startsWith("-") && word !== "help");
}

/** `args` is the command line that it is to parse. */
export function createProgram(version: string, args: readonly string[] = []): Command {
  const program = new Command("caproute")
    .description("Routes AI-agent work by capability, and reserves the chosen agent with a lease.")
    .addHelpText("after", OVERVIEW);
  // The root's options are taken from anywhere in the line, so this one would end any command with exit status 0.
  if (!namesCommand(args)) program.version(version);
  configureClient(addClientOptions(program));
  program.addCommand(serveCommand().hook("preAction", refuseClientOptions));
  program.addCommand(databaseCommand());
  for (const command of CLIENT_COMMANDS) program.addCommand(configureClient(command()));
  return program;
}
