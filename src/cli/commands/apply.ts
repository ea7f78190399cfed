import { Command } from "commander";
import { readPaths } from "../../files/folders.js";
import { faultAt, placeText } from "../../files/place.js";
import { ChangeAction } from "../../gen/caproute/v1/admin_pb.js";
import { type Fleet, readFleet } from "../input/fleet.js";
import { SECTIONS, SETTINGS } from "../input/fleet-keys.js";
import { readSecrets } from "../input/fleet-secrets.js";
import { examples } from "../shared/arguments.js";
import { type Connection, connect } from "../shared/connection.js";
import { EXIT } from "../shared/failure.js";
import { printLines, printWarnings } from "../shared/output.js";
import { addPlanOptions, type PlanOptions, printPlan } from "../shared/plan.js";
import { withProgress } from "../shared/progress.js";
import { planOf, submit } from "../shared/submit.js";

interface ApplyOptions extends PlanOptions {
  readonly prune?: boolean;
  readonly force?: boolean;
}

const PATHS = ["<path...>", "fleet files, folders of them, or - for standard input"] as const;

/** A file that names its namespace is for that one alone. It outranks the variable, unless it is about to delete. */
function chooseNamespace(fleet: Fleet, { namespace }: Connection, command: Command, options: ApplyOptions): void {
  const { request, places, warnings } = fleet;
  const place = places.get("namespace");
  request.namespace ||= namespace;
  if (!place || !namespace || request.namespace.trim().toLowerCase() === namespace.trim().toLowerCase()) return;
  const flagged = command.getOptionValueSourceWithGlobals("namespace") === "cli";
  const problem =
    `the file is for the namespace "${request.namespace}", but ${flagged ? "--namespace" : "CAPROUTE_NAMESPACE"} ` +
    `says "${namespace}"; make them agree, or drop this line to use the files in any namespace`;
  if (flagged || (options.prune && !options.dryRun)) throw faultAt(place, problem);
  if (options.prune) warnings.push(`${placeText(place)}: ${problem}`);
}

/** Only a list that is written out says "these and no others". */
function sectionsToPrune({ places, blanks }: Fleet): string[] {
  for (const [name, place] of blanks) {
    if (!places.has(name))
      throw faultAt(
        place,
        `${name} has no value; write "${name}: []" to delete them all, or drop the key to keep them`,
      );
  }
  if (![...SECTIONS, ...SETTINGS].some(({ name }) => name !== "namespace" && places.has(name)))
    throw new Error("the files have no section, such as agents or rules, and no setting; check the paths");
  return SECTIONS.map(({ name }) => name).filter((name) => places.has(name));
}

async function fleetAt(paths: string[], options: ApplyOptions, command: Command): Promise<[Connection, Fleet]> {
  const connection = connect(command);
  const files = await readPaths(paths);
  // Parsing lets no timer run, so the line is drawn first.
  const fleet = await withProgress("Reading the files", async () => readFleet(...files), 0);
  chooseNamespace(fleet, connection, command, options);
  if (options.prune) fleet.request.prune = sectionsToPrune(fleet);
  fleet.request.force = options.force ?? false;
  await readSecrets(connection, fleet, options.dryRun ?? false);
  return [connection, fleet];
}

async function apply(paths: string[], options: ApplyOptions, command: Command): Promise<void> {
  if (options.force && !options.prune) throw new Error("--force lets --prune revoke live leases; add --prune");
  const [connection, fleet] = await fleetAt(paths, options, command);
  // One empty list is a decision. Nothing but empty lists is more likely the wrong file, or a template's failure.
  if (fleet.request.prune.length > 1 && fleet.ownPaths.size === 0 && !options.force && !options.dryRun)
    throw new Error(
      `the files have no entry, so all ${fleet.request.prune.join(", ")} would be deleted; check the paths, or add --force`,
    );
  await submit(connection, fleet, options);
}

async function diff(paths: string[], _options: unknown, command: Command): Promise<void> {
  const [connection, fleet] = await fleetAt(paths, { prune: true, dryRun: true }, command);
  const plan = await planOf(connection, fleet);
  const differs = plan.kept.length > 0 || plan.changes.some(({ action }) => action !== ChangeAction.UNCHANGED);
  if (differs) process.exitCode = EXIT.differs;
  if (differs || connection.json) printPlan(connection, plan, {});
  else {
    printWarnings(plan.warnings);
    printLines("No differences.");
  }
  const skipped = SECTIONS.map(({ name }) => name).filter((name) => name !== "agent_states" && !fleet.places.has(name));
  if (skipped.length > 0 && !connection.json) printLines(`Not in the files, so not compared: ${skipped.join(", ")}.`);
}

export function applyCommand(): Command {
  return addPlanOptions(new Command("apply"))
    .summary("put fleet files, all or nothing")
    .description(
      "Puts everything in YAML or JSON fleet files in one commit, or nothing. Without --prune, what they leave out " +
        "stays as it is. A namespace that the files name is created if it is new.",
    )
    .argument(...PATHS)
    .option("--prune", "also delete what the files leave out, of the kinds for which they have a section")
    .option("--force", "with --prune: go on although live leases would be revoked, or the files have no entry at all")
    .addHelpText("after", examples("apply examples/fleet.yaml --dry-run", "apply fleet/ --prune --namespace staging"))
    .action(apply);
}

export function diffCommand(): Command {
  return new Command("diff")
    .summary("show how the namespace differs from fleet files")
    .description(
      "Shows what apply --prune would change, and the switches set by hand that it would leave. It changes nothing. " +
        `Exits with 0 if there is no difference, and else with ${EXIT.differs}.`,
    )
    .argument(...PATHS)
    .addHelpText("after", examples("diff fleet/ --namespace production", "export | caproute diff -"))
    .action(diff);
}
