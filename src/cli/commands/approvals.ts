import { Command, Option } from "commander";
import {
  type Approval,
  ApprovalService,
  ApprovalState,
  ApprovalStateSchema,
  DecideApprovalResponseSchema,
  GetApprovalResponseSchema,
  ListApprovalsResponseSchema,
} from "../../gen/caproute/v1/approval_pb.js";
import { examples, parseEnum } from "../shared/arguments.js";
import { connect } from "../shared/connection.js";
import { enumWord, enumWords } from "../shared/enums.js";
import { EXIT } from "../shared/failure.js";
import { addListCommand } from "../shared/list-command.js";
import { printFields, printJson, printList, shortened, timeText } from "../shared/output.js";
import { limitOption, readPages, warnIfCut } from "../shared/paging.js";

interface ListOptions {
  readonly state?: ApprovalState;
  readonly all?: boolean;
  readonly limit: number;
}

const WITHHELD = "(not shown to viewers)";

function printApproval(approval: Approval): void {
  printFields({
    Approval: approval.approvalId,
    State: enumWord(ApprovalStateSchema, approval.state),
    Requester: approval.requester,
    Tool: approval.tool,
    Effect: approval.arguments ? approval.summary : WITHHELD,
    Next: approval.nextTimes.map(timeText),
    Arguments: approval.arguments ? JSON.stringify(approval.arguments) : WITHHELD,
    Expires: approval.state === ApprovalState.PENDING ? timeText(approval.expireTime) : "",
    Decided: approval.decider && `by ${approval.decider} at ${timeText(approval.decideTime)}`,
    Comment: approval.comment,
    Result: approval.result ? JSON.stringify(approval.result) : "",
    Error: approval.error,
  });
}

async function list({ all, limit, ...options }: ListOptions, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const state = all ? undefined : (options.state ?? ApprovalState.PENDING);
  const response = await readPages(
    (paging) => client(ApprovalService).listApprovals({ namespace, state, ...paging }),
    (page) => page.approvals,
    limit,
  );
  warnIfCut(response, limit);
  if (json) return printJson(ListApprovalsResponseSchema, response);
  const rows = response.approvals.map((approval) => [
    approval.approvalId,
    enumWord(ApprovalStateSchema, approval.state),
    approval.requester,
    approval.tool,
    approval.arguments ? shortened(approval.summary.join(" ")) : WITHHELD,
  ]);
  const none = state ? `No ${enumWord(ApprovalStateSchema, state)} approvals.` : "No approvals.";
  printList(["ID", "STATE", "REQUESTER", "TOOL", "EFFECT"], rows, none);
}

async function get(approvalId: string, _options: object, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const response = await client(ApprovalService).getApproval({ namespace, approvalId });
  if (json) printJson(GetApprovalResponseSchema, response);
  else if (response.approval) printApproval(response.approval);
}

async function decide(approvalId: string, { comment }: { comment?: string }, command: Command): Promise<void> {
  const { client, json, namespace } = connect(command);
  const approve = command.name() === "approve";
  const response = await client(ApprovalService).decideApproval({ namespace, approvalId, approve, comment });
  if (response.approval?.state === ApprovalState.FAILED) process.exitCode = EXIT.error;
  if (json || !response.approval) printJson(DecideApprovalResponseSchema, response);
  else printApproval(response.approval);
}

export function approvalsCommand(): Command {
  const approvals = new Command("approvals")
    .description("decide on the tool calls that agents ask for")
    .addHelpText("after", examples("approvals get ID", "approvals deny ID --comment 'Once a day is enough'"));
  const ofOne = (verb: string): Command => approvals.command(verb).argument("<id>", "the approval's id");
  addListCommand(approvals, "list the pending ones, newest first")
    .option(
      "--state <state>",
      `list those in this state: ${enumWords(ApprovalStateSchema).join(", ")} (default: pending)`,
      parseEnum(ApprovalStateSchema),
    )
    .addOption(new Option("--all", "list those in every state").conflicts("state"))
    .addOption(limitOption())
    .action(list);
  ofOne("get").description("show exactly what will happen").action(get);
  for (const [verb, description] of Object.entries({ approve: "run the call, once", deny: "refuse the call" }))
    ofOne(verb).description(description).option("--comment <text>", "a word for the agent").action(decide);
  return approvals;
}
