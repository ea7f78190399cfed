import { LEAST_KEY_LENGTH } from "../control/triggers/connections/keyring.js";
import { readSettingFile } from "./setting-file.js";

/** The key that the operator gave, if any. `variable` is the value of CAPROUTE_SECRET_KEY. */
export function chooseSecretKey(variable: string | undefined, file: string | undefined): string | undefined {
  if (variable && file !== undefined)
    throw new Error("CAPROUTE_SECRET_KEY and --secret-key-file name two keys; give only one");
  if (!variable && file === undefined) return undefined;
  const key = String(file === undefined ? variable : readSettingFile("--secret-key-file", file)).trim();
  if (key.length >= LEAST_KEY_LENGTH) return key;
  const source = file === undefined ? "CAPROUTE_SECRET_KEY" : "the key in --secret-key-file";
  throw new Error(`${source} is shorter than ${LEAST_KEY_LENGTH} characters; make one with: openssl rand -hex 32`);
}
