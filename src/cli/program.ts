import { Command } from "commander";
import { COMMAND_HELP, PROGRAM_HELP, usageError } from "./help.js";
import { examples } from "./shared/arguments.js";
import { addClientOptions, refuseClientOptions } from "./shared/connection.js";
import { addDryRuns } from "./shared/dry-run.js";

/** Every command, under its heading in the help. */
const COMMANDS: Readonly<Record<string, Readonly<Record<string, () => Promise<Command>>>>> = {
  "Lease an agent:": {
    lease: async () => (await import("./commands/lease.js")).leaseCommand(),
    release: async () => (await import("./commands/lease.js")).releaseCommand(),
    explain: async () => (await import("./commands/explain.js")).explainCommand(),
    renew: async () => (await import("./commands/lease.js")).renewCommand(),
    leases: async () => (await import("./commands/leases.js")).leasesCommand(),
    waiters: async () => (await import("./commands/waiters.js")).waitersCommand(),
  },
  "Run tasks:": {
    dispatch: async () => (await import("./commands/dispatch.js")).dispatchCommand(),
    tasks: async () => (await import("./commands/tasks.js")).tasksCommand(),
    workloads: async () => (await import("./commands/workloads.js")).workloadsCommand(),
    workflows: async () => (await import("./commands/workflows.js")).workflowsCommand(),
    capabilities: async () => (await import("./commands/capabilities.js")).capabilitiesCommand(),
    roster: async () => (await import("./commands/roster.js")).rosterCommand(),
    resolve: async () => (await import("./commands/resolve.js")).resolveCommand(),
  },
  "Run a server:": {
    demo: async () => (await import("./demo.js")).demoCommand().hook("preAction", refuseClientOptions),
    serve: async () => (await import("./serve.js")).serveCommand().hook("preAction", refuseClientOptions),
    namespaces: async () => (await import("./commands/namespaces.js")).namespacesCommand(),
    keys: async () => (await import("./commands/keys.js")).keysCommand(),
    database: async () => (await import("./database.js")).databaseCommand(),
  },
  "Keep the fleet:": {
    agents: async () => (await import("./commands/agents.js")).agentsCommand(),
    apply: async () => (await import("./commands/apply.js")).applyCommand(),
    diff: async () => (await import("./commands/apply.js")).diffCommand(),
    export: async () => (await import("./commands/export.js")).exportCommand(),
    import: async () => (await import("./commands/import.js")).importCommand(),
    bridge: async () => (await import("./commands/bridge.js")).bridgeCommand(),
    executors: async () => (await import("./commands/executors.js")).executorsCommand(),
    manifest: async () => (await import("./commands/manifest.js")).manifestCommand(),
  },
  "Set policy:": {
    rules: async () => (await import("./commands/rules.js")).rulesCommand(),
    quotas: async () => (await import("./commands/quotas.js")).quotasCommand(),
    preferences: async () => (await import("./commands/preferences.js")).preferencesCommand(),
  },
  "Start tasks at a time or on an event:": {
    schedules: async () => (await import("./commands/schedules.js")).schedulesCommand(),
    subscriptions: async () => (await import("./commands/subscriptions.js")).subscriptionsCommand(),
    connections: async () => (await import("./commands/connections.js")).connectionsCommand(),
    events: async () => (await import("./commands/events.js")).eventsCommand(),
    deliveries: async () => (await import("./commands/deliveries.js")).deliveriesCommand(),
    approvals: async () => (await import("./commands/approvals.js")).approvalsCommand(),
  },
  "See what happened:": {
    decisions: async () => (await import("./commands/decisions.js")).decisionsCommand(),
    watch: async () => (await import("./commands/watch.js")).watchCommand(),
    drift: async () => (await import("./commands/drift.js")).driftCommand(),
  },
  "Give access:": {
    login: async () => (await import("./commands/login.js")).loginCommand(),
    logout: async () => (await import("./commands/login.js")).logoutCommand(),
    tokens: async () => (await import("./commands/tokens.js")).tokensCommand(),
    bindings: async () => (await import("./commands/bindings.js")).bindingsCommand(),
  },
  "Get help:": {
    completion: async () => (await import("./commands/completion.js")).completionCommand(() => createProgram("")),
  },
};

/** The help of these leaves out the options that say which server to call. */
const CALL_NO_SERVER = ["serve", "demo", "database", "completion"];

const OVERVIEW = examples(
  "demo",
  "serve --starter",
  "lease tool:github/create_issue --ttl 5m",
  "explain tool:github/create_issue",
  "lease --help",
);

function configure(command: Command, showGlobalOptions: boolean): Command {
  command.configureHelp({ showGlobalOptions, ...COMMAND_HELP });
  command.configureOutput({ outputError: (text) => process.stderr.write(`${usageError(text, command)}\n`) });
  for (const child of command.commands) configure(child, showGlobalOptions);
  return command;
}

/** `args` is the command line that it is to parse. If that names a command, no other is loaded. */
export async function createProgram(version: string, args: readonly string[] = []): Promise<Command> {
  const program = new Command("caproute")
    .description("Routes AI-agent work by capability, and reserves the chosen agent with a lease.")
    .addHelpText("after", OVERVIEW);
  const { operands, unknown } = configure(addClientOptions(new Command()), false).parseOptions([...args]);
  configure(addClientOptions(program), false).configureHelp(PROGRAM_HELP);
  // The root's options are taken from anywhere in the line, so this one would end any command with exit status 0.
  if ([...operands, ...unknown].every((word) => word.startsWith("-") || word === "help")) program.version(version);
  const all = Object.entries(COMMANDS).flatMap(([heading, loaders]) =>
    Object.entries(loaders).map(([name, load]) => ({ heading, name, load })),
  );
  const named = all.filter(({ name }) => name === operands[0]);
  const loading = (named.length > 0 ? named : all).map(async ({ heading, name, load }) =>
    configure(await addDryRuns(await load()), !CALL_NO_SERVER.includes(name)).helpGroup(heading),
  );
  for (const command of await Promise.all(loading)) program.addCommand(command);
  return program.commandsGroup("Get help:").helpCommand("help [command]", "show a command's flags and examples");
}
