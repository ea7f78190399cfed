import { Command } from "commander";
import { addClientOptions, refuseClientOptions } from "./shared/connection.js";
import { addDryRuns } from "./shared/dry-run.js";
import { EXIT } from "./shared/failure.js";
import { printable } from "./shared/output.js";

type Loaders = Readonly<Record<string, () => Promise<Command>>>;

const SERVER_COMMANDS: Loaders = {
  serve: async () => (await import("./serve.js")).serveCommand().hook("preAction", refuseClientOptions),
  demo: async () => (await import("./demo.js")).demoCommand().hook("preAction", refuseClientOptions),
  database: async () => (await import("./database.js")).databaseCommand(),
};

const CLIENT_COMMANDS: Loaders = {
  apply: async () => (await import("./commands/apply.js")).applyCommand(),
  diff: async () => (await import("./commands/apply.js")).diffCommand(),
  export: async () => (await import("./commands/export.js")).exportCommand(),
  import: async () => (await import("./commands/import.js")).importCommand(),
  bridge: async () => (await import("./commands/bridge.js")).bridgeCommand(),
  agents: async () => (await import("./commands/agents.js")).agentsCommand(),
  lease: async () => (await import("./commands/lease.js")).leaseCommand(),
  renew: async () => (await import("./commands/lease.js")).renewCommand(),
  release: async () => (await import("./commands/lease.js")).releaseCommand(),
  dispatch: async () => (await import("./commands/dispatch.js")).dispatchCommand(),
  tasks: async () => (await import("./commands/tasks.js")).tasksCommand(),
  workloads: async () => (await import("./commands/workloads.js")).workloadsCommand(),
  executors: async () => (await import("./commands/executors.js")).executorsCommand(),
  workflows: async () => (await import("./commands/workflows.js")).workflowsCommand(),
  resolve: async () => (await import("./commands/resolve.js")).resolveCommand(),
  roster: async () => (await import("./commands/roster.js")).rosterCommand(),
  capabilities: async () => (await import("./commands/capabilities.js")).capabilitiesCommand(),
  explain: async () => (await import("./commands/explain.js")).explainCommand(),
  leases: async () => (await import("./commands/leases.js")).leasesCommand(),
  waiters: async () => (await import("./commands/waiters.js")).waitersCommand(),
  schedules: async () => (await import("./commands/schedules.js")).schedulesCommand(),
  subscriptions: async () => (await import("./commands/subscriptions.js")).subscriptionsCommand(),
  connections: async () => (await import("./commands/connections.js")).connectionsCommand(),
  events: async () => (await import("./commands/events.js")).eventsCommand(),
  deliveries: async () => (await import("./commands/deliveries.js")).deliveriesCommand(),
  approvals: async () => (await import("./commands/approvals.js")).approvalsCommand(),
  decisions: async () => (await import("./commands/decisions.js")).decisionsCommand(),
  watch: async () => (await import("./commands/watch.js")).watchCommand(),
  drift: async () => (await import("./commands/drift.js")).driftCommand(),
  namespaces: async () => (await import("./commands/namespaces.js")).namespacesCommand(),
  rules: async () => (await import("./commands/rules.js")).rulesCommand(),
  quotas: async () => (await import("./commands/quotas.js")).quotasCommand(),
  preferences: async () => (await import("./commands/preferences.js")).preferencesCommand(),
  tokens: async () => (await import("./commands/tokens.js")).tokensCommand(),
  keys: async () => (await import("./commands/keys.js")).keysCommand(),
  bindings: async () => (await import("./commands/bindings.js")).bindingsCommand(),
  login: async () => (await import("./commands/login.js")).loginCommand(),
  logout: async () => (await import("./commands/login.js")).logoutCommand(),
  manifest: async () => (await import("./commands/manifest.js")).manifestCommand(),
};

const OVERVIEW = `
Examples:
  caproute serve --starter
  caproute apply examples/fleet.yaml
  caproute lease tool:github/create_issue --ttl 5m
  caproute explain tool:github/create_issue

Exit status: 0 done, ${EXIT.error} error, ${EXIT.refused} the work was refused (busy or unroutable),
${EXIT.lostRoutes} a dry run with --fail-on-lost-routes could not rule them out, ${EXIT.taskFailed} the task failed or was cancelled,
${EXIT.differs} diff found a difference.`;

function configureClient(command: Command): Command {
  command.configureHelp({ showGlobalOptions: true });
  // Commander quotes the offending argument in its messages.
  command.configureOutput({ outputError: (text) => process.stderr.write(`${printable(text.trim())}\n`) });
  for (const child of command.commands) configureClient(child);
  return command;
}

/** `args` is the command line that it is to parse. If that names a command, no other is loaded. */
export async function createProgram(version: string, args: readonly string[] = []): Promise<Command> {
  const program = new Command("caproute")
    .description("Routes AI-agent work by capability, and reserves the chosen agent with a lease.")
    .addHelpText("after", OVERVIEW);
  const { operands, unknown } = configureClient(addClientOptions(new Command())).parseOptions([...args]);
  // The root's options are taken from anywhere in the line, so this one would end any command with exit status 0.
  if ([...operands, ...unknown].every((word) => word.startsWith("-") || word === "help")) program.version(version);
  configureClient(addClientOptions(program));
  const all = Object.entries({ ...SERVER_COMMANDS, ...CLIENT_COMMANDS });
  const named = all.filter(([name]) => name === operands[0]);
  const loading = (named.length > 0 ? named : all).map(async ([name, load]) =>
    name in CLIENT_COMMANDS ? configureClient(await addDryRuns(await load())) : load(),
  );
  for (const command of await Promise.all(loading)) program.addCommand(command);
  return program;
}
