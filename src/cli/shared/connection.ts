import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import type { DescService } from "@bufbuild/protobuf";
import { type Client, ConnectError, createClient, type Interceptor, type Transport } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { type Command, Option } from "commander";
import { affinityOf, NAMESPACE_HEADER } from "../../sdk/namespace-header.js";
import { READ_OPTIONS } from "../../sdk/read-options.js";
import { BOTH_VARIABLES, tokenFile } from "../../sdk/token-file.js";
import { isToken, type TokenFunction, tokenSource } from "../../sdk/token-source.js";
import { withToken } from "../../sdk/with-token.js";
import { parseDuration } from "./arguments.js";
import { unlessDryRun } from "./dry-run.js";
import { describeTransportError, errorInfoOf } from "./failure.js";
import { withProgress } from "./progress.js";
import { storedLogin } from "./stored-login.js";
import { inFlagsOf } from "./wording.js";

interface ClientOptions {
  readonly server: string;
  readonly namespace?: string;
  readonly token?: string;
  readonly tokenFile?: string;
  readonly ca?: string;
  readonly json?: boolean;
  readonly callTimeout: number;
}

/** What the shared options amount to for one command. */
export interface Connection {
  /** Empty leaves the choice to the server. */
  readonly namespace: string;
  readonly json: boolean;
  readonly baseUrl: string;
  readonly callTimeoutMs: number;
  /** `waitMs` is how long the server is asked to hold the call, on top of the usual timeout. */
  client<Service extends DescService>(service: Service, waitMs?: number): Client<Service>;
}

export const DEFAULT_SERVER = "http://127.0.0.1:8080";
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function clientOptions(): Option[] {
  return [
    new Option("--server <url>", "the address of the server's HTTP port")
      .env("CAPROUTE_SERVER")
      .default(DEFAULT_SERVER),
    new Option("-n, --namespace <name>", "the fleet to use (default: the token's, else default)").env(
      "CAPROUTE_NAMESPACE",
    ),
    new Option(
      "--token <token>",
      "sent as a Bearer header; prefer CAPROUTE_TOKEN, as a flag shows in the process list",
    ).env("CAPROUTE_TOKEN"),
    new Option(
      "--token-file <path>",
      "a file with the token, which is read again; either flag beats either variable",
    ).env("CAPROUTE_TOKEN_FILE"),
    new Option("--ca <path>", "PEM certificates to trust for an https server, in place of Node's own").env(
      "CAPROUTE_CA",
    ),
    new Option("--json", "print the API's response as JSON, with pages joined; it overrides --quiet"),
    new Option("--call-timeout <duration>", "how long to wait for an answer, on top of any --max-wait")
      .argParser(parseDuration)
      .default(60_000, "60s"),
  ];
}

/** On the root command, so that they are accepted before and after a subcommand's name. */
export function addClientOptions(program: Command): Command {
  for (const option of clientOptions()) program.addOption(option);
  return program;
}

/** `serve --token x` must not look as if it had protected the server. */
export function refuseClientOptions(command: Command): void {
  for (const option of clientOptions()) {
    if (command.parent?.getOptionValueSource(option.attributeName()) === "cli") {
      throw new Error(`${option.long} is an option of the client commands; see "caproute ${command.name()} --help"`);
    }
  }
}

function baseUrlOf(server: string): string {
  const address = server.trim() || DEFAULT_SERVER;
  const text = address.includes("://") ? address : `http://${address}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.username || url?.password) throw new Error("--server must not hold a user or password; use --token");
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new Error(`--server "${server}" is not an HTTP address; write it like ${DEFAULT_SERVER}`);
  }
  return url.origin + url.pathname.replace(/\/$/, "");
}

function readCa(path: string, baseUrl: string): string {
  if (!baseUrl.startsWith("https:"))
    throw new Error(`--ca is set, but ${baseUrl} is not https; write --server with https://`);
  try {
    const pem = readFileSync(path, "utf8");
    // Node would ignore a file without certificates, and blame the server.
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    throw new Error(`--ca "${path}" is not a readable PEM certificate (${(error as NodeJS.ErrnoException).code})`);
  }
}

interface Target {
  readonly baseUrl: string;
  readonly namespace: string;
  readonly token: string | TokenFunction | undefined;
  readonly ca: string | undefined;
}

function transportTo({ baseUrl, namespace, token, ca }: Target, timeoutMs: number, command: Command): Transport {
  const addHeaders: Interceptor = (next) => (request) => {
    if (typeof token === "string") request.header.set("authorization", `Bearer ${token}`);
    // OpenTelemetry's way to hand a trace to a child process, as a CI job does. The server checks its form.
    const traceparent = process.env.TRACEPARENT?.trim() ?? "";
    if (/^[\w-]{1,512}$/.test(traceparent)) request.header.set("traceparent", traceparent);
    // A request may name another namespace than the command's, as that of a fleet file does.
    request.header.set(NAMESPACE_HEADER, affinityOf(request.stream ? { namespace } : request.message));
    return next(request);
  };
  const defaultTimeoutMs = Math.min(timeoutMs, LONGEST_TIMER_MS);
  const transport = createConnectTransport({
    baseUrl,
    httpVersion: "1.1",
    nodeOptions: { ca },
    binaryOptions: READ_OPTIONS,
    defaultTimeoutMs,
    interceptors: [addHeaders, inFlagsOf(command)],
  });
  return {
    ...transport,
    // Around the transport, because a timeout never passes through an interceptor.
    unary: (...call) =>
      withProgress(`Waiting for ${baseUrl}`, () => transport.unary(...call)).catch((cause: unknown) => {
        const error = ConnectError.from(cause);
        if (errorInfoOf(error)) throw error;
        throw new ConnectError(describeTransportError(error, baseUrl), error.code, undefined, undefined, error);
      }),
  };
}

/** A flag beats a variable. Of two that rank alike neither is chosen, since the wrong one would go unnoticed until it expired. */
function tokenOf(command: Command, baseUrl: string): Target["token"] {
  const { token: text, tokenFile: path } = command.optsWithGlobals<ClientOptions>();
  // An empty token is what a script's failed `$(…)` leaves, and the script must not then run as the person.
  if (text === undefined && path === undefined) return storedLogin(baseUrl);
  const token = text?.trim();
  const [isFlag, isFileFlag] = ["token", "tokenFile"].map(
    (key) => command.getOptionValueSourceWithGlobals(key) === "cli",
  );
  if (token && path && isFlag === isFileFlag)
    throw new Error(isFlag ? "--token and --token-file are both given; give only one" : BOTH_VARIABLES);
  if (isFileFlag || (path && !isFlag))
    return tokenFile(path ?? "", isFileFlag ? "--token-file" : "CAPROUTE_TOKEN_FILE");
  if (!token || isToken(token)) return token || undefined;
  const setting = isFlag ? "--token" : "CAPROUTE_TOKEN";
  throw new Error(`${setting} holds a space or a character outside ASCII; give the token alone, without Bearer`);
}

/** Where the shared options point, and as whom. */
export function accessOf(command: Command): Target {
  const options = command.optsWithGlobals<ClientOptions>();
  const baseUrl = baseUrlOf(options.server);
  if (options.namespace?.trim() === "" && command.getOptionValueSourceWithGlobals("namespace") === "cli") {
    throw new Error("--namespace is empty; give a name, or leave the option out");
  }
  const ca = options.ca ? readCa(options.ca, baseUrl) : undefined;
  return { baseUrl, namespace: options.namespace ?? "", token: tokenOf(command, baseUrl), ca };
}

export function connect(command: Command, target = accessOf(command)): Connection {
  const { json = false, callTimeout } = command.optsWithGlobals<ClientOptions>();
  const patience = { timeoutMs: Math.min(callTimeout || Infinity, LONGEST_TIMER_MS), retryMs: 30_000 };
  const { token } = target;
  const source = typeof token === "function" && tokenSource(token, patience, new AbortController().signal);
  const authorized = (transport: Transport): Transport => (source ? withToken(transport, source) : transport);
  const connection: Connection = {
    namespace: target.namespace,
    json,
    baseUrl: target.baseUrl,
    callTimeoutMs: callTimeout,
    client: (service, waitMs = 0) =>
      createClient(
        service,
        unlessDryRun(command, connection, authorized(transportTo(target, callTimeout + waitMs, command))),
      ),
  };
  return connection;
}
