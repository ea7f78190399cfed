import { Command } from "commander";
import { AdminService, GetKeyRingResponseSchema, type SecretKey } from "../../gen/caproute/v1/admin_pb.js";
import { examples } from "../shared/arguments.js";
import { type Connection, connect } from "../shared/connection.js";
import { addListCommand } from "../shared/list-command.js";
import { counted, printJson, printLines, printList, printWarnings } from "../shared/output.js";
import { withProgress } from "../shared/progress.js";

function stateOf({ unused, decryptingCount, encryptingCount }: SecretKey, replicas: number): string {
  if (unused) return decryptingCount < replicas ? "unused" : "unused: can be put first, or removed";
  if (decryptingCount < replicas) return `MISSING on ${counted(replicas - decryptingCount, "replica")}: add it there`;
  return encryptingCount > 0 ? "encrypts" : "still needed: run caproute keys reencrypt";
}

async function printKeys({ client, json }: Connection): Promise<readonly SecretKey[]> {
  const response = await client(AdminService).getKeyRing({});
  const { keys = [], replicaCount = 0 } = response.keyRing ?? {};
  const rows = keys.map((key) => [
    key.fingerprint,
    String(key.secretCount),
    `${key.decryptingCount} of ${replicaCount}`,
    `${key.encryptingCount} of ${replicaCount}`,
    stateOf(key, replicaCount),
  ]);
  if (json) printJson(GetKeyRingResponseSchema, response);
  else printList(["KEY", "SECRETS", "REPLICAS WITH IT", "WITH IT FIRST", "STATE"], rows, "No keys.");
  return keys;
}

async function reencrypt(_options: object, command: Command): Promise<void> {
  const connection = connect(command);
  let total = 0;
  let stepToken = "";
  await withProgress("Encrypting the secrets", async (update) => {
    do {
      const step = await connection.client(AdminService).reencryptSecrets({ stepToken });
      printWarnings(step.warnings);
      total += step.secretCount;
      stepToken = step.nextStepToken;
      update(`Encrypting the secrets: ${total} so far`);
    } while (stepToken);
  });
  if (!connection.json) printLines(`Encrypted ${counted(total, "secret")} again.`, "");
  const [, ...others] = await printKeys(connection);
  const needed = others.filter(({ unused }) => !unused).map(({ fingerprint }) => fingerprint);
  if (needed.length > 0)
    throw new Error(`${needed.join(", ")} is still in use; keep it, see to any warning above, and run this again`);
  if (!connection.json && others.length > 0) printLines("", "Every key but the first can now be removed.");
}

export function keysCommand(): Command {
  const keys = new Command("keys")
    .summary("rotate the key that encrypts secrets")
    .description("rotate the key that encrypts connections' secrets; it needs the admin token")
    .addHelpText("after", examples("keys", "keys reencrypt"));
  addListCommand(keys, "list the keys, with the secrets and replicas that use each").action(
    async (_options: object, command: Command) => void (await printKeys(connect(command))),
  );
  keys
    .command("reencrypt")
    .description("encrypt every secret with the first key, and say whether the others can go")
    .action(reencrypt);
  return keys;
}
