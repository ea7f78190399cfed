import { Command } from "commander";
import { TaskService } from "../../gen/caproute/v1/task_pb.js";
import { addDispatchOptions, type DispatchOptions, startTask } from "../input/task-start.js";
import { examples } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";

async function dispatch(requirements: string[], options: DispatchOptions, command: Command): Promise<void> {
  const connection = connect(command);
  const stray = requirements.find((requirement) => /^\s*[{@]|^-$/.test(requirement));
  if (stray) throw new Error(`"${stray}" looks like the task's input; put --input before it`);
  await startTask(connection, options, (fields) =>
    connection.client(TaskService).dispatch({ ...fields, requiredCapabilities: requirements }),
  );
}

export function dispatchCommand(): Command {
  return addDispatchOptions(new Command("dispatch"))
    .summary("make a task for an agent to pick up")
    .argument("<requirement...>", "what the work needs, such as action:triage")
    .addHelpText(
      "after",
      examples(
        `dispatch action:triage --input '{"title": "Crash on save"}' --wait`,
        "dispatch job:reindex --input @job.json --timeout 10m --max-attempts 3 --quiet",
        "dispatch report:daily-sales --start-time 2h --max-attempts 5 --initial-backoff 30s",
      ),
    )
    .action(dispatch);
}
