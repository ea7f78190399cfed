import { createRequire } from "node:module";
import {
  Client,
  type Progress,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { messageOf } from "../../sdk/agent/handler.js";
import type { Target } from "./credentials.js";
import { type Program, STREAM_LOST, tidily, transportTo } from "./mcp-transport.js";
import { PROBE_MS, Unsent, within } from "./outside.js";

/** The one connection to an MCP server, which is made again when it has been lost. */
export interface Sessions {
  /** Who hears of progress, by token. The SDK's own `onprogress` misses what arrives together with the result. */
  readonly progress: Map<string, (progress: Progress) => void>;
  use<Result>(request: (client: Client) => Promise<Result>): Promise<Result>;
  /** Ends it, unless it has work: a program that is busy with one tool may answer nothing else. */
  dropIfIdle(): Promise<void>;
  close(): Promise<void>;
}

interface Session {
  readonly client: Client;
  requests: number;
  /** The last thing that the SDK could not read, which tells why a request then fails. */
  fault?: { message: string; time: number };
}

/** `npx` and `uvx` may first install the server. */
const PROGRAM_START_MS = 120_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 30_000;
/** A program that lasts this long is started again with the first pause. */
const STEADY_MS = 60_000;

const { version } = createRequire(import.meta.url)("caproute/package.json") as { version: string };

/** Such a request was not run. The protocol says 404, and many servers say 400. */
function isForgotten(error: unknown, { client }: Session): boolean {
  if (!(error instanceof SdkHttpError) || client.transport?.sessionId === undefined) return false;
  return error.status === 404 || (error.status === 400 && /session|not initialized/i.test(error.message));
}

async function end(client: Client): Promise<void> {
  const { transport } = client;
  const closed = () => client.close().catch(() => {});
  if (transport instanceof StreamableHTTPClientTransport) {
    const timer = setTimeout(closed, 1_000);
    await transport.terminateSession().catch(() => {});
    clearTimeout(timer);
  }
  await closed();
}

export function createSessions(server: Target | Program, onChange: () => void): Sessions {
  const isProgram = "command" in server;
  const progress: Sessions["progress"] = new Map();
  const clients = new Set<Client>();
  let current: Session | undefined;
  let connecting: Promise<Session> | undefined;
  let [starts, lastStart, notBefore, isClosed] = [0, 0, 0, false];

  function worded(error: unknown, { fault }: Session): unknown {
    if (error instanceof SdkHttpError)
      return new Error(`it answered HTTP ${error.status}: ${error.message.slice(0, 300)}`);
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return new Error(`no such program (${messageOf(error)})`);
    if (error instanceof SyntaxError || (error as Error).name === "ZodError")
      return new Error(`its answer is not MCP: ${messageOf(error).slice(0, 300)}`);
    const cause = fault && performance.now() - fault.time < 5_000 ? ` (${fault.message})` : "";
    if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed)
      return new Error(`${isProgram ? "its process ended" : "the connection was closed"}${cause}`);
    return error instanceof ProtocolError && error.code === STREAM_LOST ? new Error(error.message + cause) : error;
  }

  async function connect(mode: "legacy" | "auto"): Promise<Session> {
    const client = new Client({ name: "caproute", version }, { versionNegotiation: { mode } });
    const session: Session = { client, requests: 0 };
    client.setNotificationHandler("notifications/tools/list_changed", onChange);
    client.setNotificationHandler("notifications/progress", ({ params }) =>
      progress.get(String(params.progressToken))?.(params),
    );
    client.onerror = ({ message }) => {
      if (!message.includes("unknown message ID"))
        session.fault = { message: message.slice(0, 200), time: performance.now() };
    };
    client.onclose = () => {
      clients.delete(client);
      if (current !== session) return;
      forget();
      onChange();
    };
    clients.add(client);
    const timeout = isProgram ? PROGRAM_START_MS : PROBE_MS;
    try {
      await within(timeout, (signal) => {
        // The handshake's last step takes no signal.
        signal.addEventListener("abort", () => void client.close());
        return tidily(() => client.connect(transportTo(server), { signal, timeout: 2 * timeout }));
      });
      return session;
    } catch (error) {
      clients.delete(client);
      await client.close();
      // Asking every server which protocol it speaks would start a program twice, and some never answer that.
      const isRefusal = error instanceof SdkHttpError ? error.status === 400 : error instanceof ProtocolError;
      if (mode === "legacy" && isRefusal && !isClosed) return connect("auto");
      throw worded(error, session);
    }
  }

  function forget(): void {
    current = undefined;
    if (performance.now() - lastStart > STEADY_MS) starts = 0;
    if (isProgram) notBefore = performance.now() + Math.min(FIRST_PAUSE_MS * 2 ** starts++, LONGEST_PAUSE_MS);
  }

  async function open(): Promise<Session> {
    if (isClosed || performance.now() < notBefore)
      throw new Unsent("its process ended, and is started again after a pause");
    lastStart = performance.now();
    try {
      current = await connect("legacy");
      return current;
    } catch (error) {
      forget();
      throw error;
    }
  }

  async function use<Result>(request: (client: Client) => Promise<Result>, mayRepeat = true): Promise<Result> {
    if (!current) connecting ??= open().finally(() => (connecting = undefined));
    const session = current ?? ((await connecting) as Session);
    session.requests++;
    try {
      return await tidily(() => request(session.client));
    } catch (error) {
      if (!mayRepeat || !isForgotten(error, session)) throw worded(error, session);
      if (current === session) forget();
    } finally {
      if (--session.requests === 0 && current !== session) void session.client.close();
    }
    return use(request, false);
  }

  return {
    progress,
    use,
    async dropIfIdle() {
      if (current?.requests !== 0) return;
      const { client } = current;
      forget();
      await end(client);
    },
    async close() {
      isClosed = true;
      await Promise.all(Array.from(clients, end));
    },
  };
}
