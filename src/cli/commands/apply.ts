import { Command } from "commander";
import { faultAt } from "../../files/place.js";
import { readText } from "../../files/text.js";
import { readFleet } from "../input/fleet.js";
import { examples } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { addPlanOptions, type PlanOptions } from "../shared/plan.js";
import { submit } from "../shared/submit.js";

async function apply(file: string, options: PlanOptions, command: Command): Promise<void> {
  const connection = connect(command);
  const submission = readFleet(await readText(file));
  const { request } = submission;
  const place = submission.places.get("namespace");
  const flagged = command.getOptionValueSourceWithGlobals("namespace") === "cli";
  request.namespace ||= connection.namespace;
  if (place && flagged && request.namespace.toLowerCase() !== connection.namespace.toLowerCase()) {
    throw faultAt(
      place,
      `the file is for the namespace "${request.namespace}", but --namespace says "${connection.namespace}"; drop one of the two`,
    );
  }
  await submit(connection, submission, options);
}

export function applyCommand(): Command {
  return addPlanOptions(new Command("apply"))
    .summary("put a fleet file, all or nothing")
    .description(
      "Puts everything in a YAML or JSON fleet file, or nothing. What the file leaves out stays as it is. " +
        "A namespace that the file names is created if it is new.",
    )
    .argument("<file>", "the fleet file, or - for standard input")
    .addHelpText("after", examples("apply examples/fleet.yaml --dry-run", "apply agents.json --namespace staging"))
    .action(apply);
}
