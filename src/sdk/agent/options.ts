import { randomUUID } from "node:crypto";
import { invalidOption } from "../error.js";
import { checkOptions, type Keys } from "../known-keys.js";
import { readManifest } from "../manifest.js";
import { CLIENT_KEYS, type ClientOptions, checkedMs } from "../options.js";
import { BOTH_VARIABLES, tokenFile } from "../token-file.js";

/** `url`, `token` and `namespace` default to CAPROUTE_SERVER, CAPROUTE_TOKEN or CAPROUTE_TOKEN_FILE, and CAPROUTE_NAMESPACE. */
export interface AgentOptions extends Partial<ClientOptions> {
  /** Ties the instances of one agent together. Unset means the manifest's name, else `name`. */
  readonly group?: string;
  /** This instance. Unset means the group with a random suffix. */
  readonly name?: string;
  readonly version?: string;
  readonly description?: string;
  /** Where the holder of a plain lease calls this instance. The SDK does not listen there. Unset means none. */
  readonly endpoint?: string;
  /** How many handlers it runs at once, counting those that ignore their signal. Unset means 1. */
  readonly capacity?: number;
  /** Names of credentials, never secrets. */
  readonly credentials?: readonly string[];
  /** The path of a manifest, which gives the group, and the environment variables that are not set yet. */
  readonly manifest?: string;
  /** How long it stays online without a heartbeat. Shorter frees a dead agent's tasks sooner. Unset means 30 s. */
  readonly heartbeatTtlMs?: number;
  /** How long a drain waits for tasks before it aborts them. Unset means as long as they run. */
  readonly drainTimeoutMs?: number;
  /** How long a task's last attempt runs on after losing touch with the server. Others stop at once. Unset means 24 h. */
  readonly outageGraceMs?: number;
  /** The largest output, as JSON. Raise it together with the server's limit. Unset means 256 KiB. */
  readonly maxOutputBytes?: number;
  /** Whether SIGTERM and SIGINT drain the agent. Unset means true. */
  readonly handleSignals?: boolean;
  /** Told of failed tasks and probes, outages and the server's warnings. Unset writes to standard error. */
  readonly log?: (message: string) => void;
}

const AGENT_KEYS: Keys<AgentOptions> = {
  ...CLIENT_KEYS,
  group: true,
  name: true,
  version: true,
  description: true,
  endpoint: true,
  capacity: true,
  credentials: true,
  manifest: true,
  heartbeatTtlMs: true,
  drainTimeoutMs: true,
  outageGraceMs: true,
  maxOutputBytes: true,
  handleSignals: true,
  log: true,
};

export type AgentSettings = ReturnType<typeof agentSettingsOf>;

function applyManifest(path: string): string {
  const { name, environment } = readManifest(path);
  for (const [variable, value] of Object.entries(environment)) process.env[variable] ??= value;
  return name;
}

function logToStderr(name: string): (message: string) => void {
  const visible = (mark: string): string => `\\x${mark.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return (message) => console.error(`caproute agent ${name}: ${message}`.replace(/\p{Cc}/gu, visible));
}

function tokenFromEnvironment(): ClientOptions["token"] {
  const { CAPROUTE_TOKEN, CAPROUTE_TOKEN_FILE } = process.env;
  if (CAPROUTE_TOKEN && CAPROUTE_TOKEN_FILE) throw invalidOption("token", `is unclear: ${BOTH_VARIABLES}`);
  return CAPROUTE_TOKEN_FILE ? tokenFile(CAPROUTE_TOKEN_FILE, "CAPROUTE_TOKEN_FILE") : CAPROUTE_TOKEN || undefined;
}

export function agentSettingsOf(options: AgentOptions) {
  checkOptions(options, AGENT_KEYS);
  const listed = options.manifest === undefined ? undefined : applyManifest(options.manifest);
  const group = options.group ?? listed ?? options.name;
  if (!group) throw invalidOption("group", "is missing; give a group, a name or a manifest");
  if (listed !== undefined && group.toLowerCase() !== listed.toLowerCase())
    throw invalidOption("group", `is "${group}", but the manifest names "${listed}"; give only one`);
  const { name = `${group}-${randomUUID().slice(0, 8)}`, maxOutputBytes = 256 * 1024 } = options;
  if (!(maxOutputBytes >= 2)) throw invalidOption("maxOutputBytes", `is ${maxOutputBytes}; give at least 2`);
  const { drainTimeoutMs, version, description, endpoint, capacity, credentials = [] } = options;
  if (!Array.isArray(credentials)) throw invalidOption("credentials", "is not an array; put it in one");
  const { CAPROUTE_SERVER, CAPROUTE_NAMESPACE } = process.env;
  const connection: ClientOptions = {
    ...Object.fromEntries(Object.entries(options).filter(([key]) => key in CLIENT_KEYS)),
    url: options.url ?? (CAPROUTE_SERVER || (options.protocol === "grpc" ? [] : "http://127.0.0.1:8080")),
    token: options.token ?? tokenFromEnvironment(),
    namespace: options.namespace ?? CAPROUTE_NAMESPACE,
  };
  return {
    name,
    connection,
    maxOutputBytes,
    declaration: {
      name,
      group,
      version,
      description,
      endpoint,
      capacity,
      credentials: [...credentials],
      acceptsTasks: true,
    },
    startMs: checkedMs(options.retryMs ?? 30_000, "retryMs", 0),
    heartbeatTtlMs: checkedMs(options.heartbeatTtlMs ?? 30_000, "heartbeatTtlMs", 1_000),
    drainTimeoutMs: drainTimeoutMs === undefined ? undefined : checkedMs(drainTimeoutMs, "drainTimeoutMs", 0),
    outageGraceMs: checkedMs(options.outageGraceMs ?? 86_400_000, "outageGraceMs", 0),
    handleSignals: options.handleSignals ?? true,
    log: options.log ?? logToStderr(name),
  };
}
