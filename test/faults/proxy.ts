import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A lost connection is closed at last, so that a long run does not fill the database with them. */
const LINGER_MS = 15_000;

interface Link {
  readonly client: Socket;
  readonly target: Socket;
  lost: boolean;
}

/** Bytes on their way to the target. Nothing more passes on their connection until `resume`. */
export interface Intercepted {
  readonly bytes: Buffer;
  forward(bytes: Buffer): void;
  resume(): void;
}

/** The network from a replica to the database, or from an agent to a replica, on loopback. */
export interface Network {
  readonly port: number;
  /** The ports that the database sees as `client_port`. */
  clientPorts(): number[];
  /** Holds back the next bytes from the client that match `text`. */
  intercept(text: RegExp): Promise<Intercepted>;
  /** Every open connection goes silent for good, and neither end is told. New ones work. */
  blackHole(): void;
  /** Nothing passes, not even on new connections, until the result is called. Then it all arrives late, as over TCP. */
  partition(): () => void;
  close(): void;
}

export async function startProxy(targetPort: number): Promise<Network> {
  const links = new Set<Link>();
  let trap: { text: RegExp; spring(caught: Intercepted): void } | undefined;

  let delayed: (() => unknown)[] | undefined;
  const pass = (step: () => unknown): void => void (delayed ? delayed.push(step) : step());

  function drop(link: Link): void {
    links.delete(link);
    link.client.destroy();
    link.target.destroy();
  }

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const target = connect({ host: "127.0.0.1", port: targetPort, noDelay: true });
    const link: Link = { client, target, lost: false };
    links.add(link);
    const forward = (bytes: Buffer): void => pass(() => link.lost || target.write(bytes));
    client.on("data", (bytes) => {
      if (link.lost || !trap || !trap.text.test(bytes.toString("latin1"))) return forward(bytes);
      client.pause();
      trap.spring({ bytes, forward, resume: () => void client.resume() });
      trap = undefined;
    });
    target.on("data", (bytes) => pass(() => link.lost || client.write(bytes)));
    target.on("error", () => {}).on("close", () => pass(() => link.lost || client.end()));
    const hangUp = (): void => pass(() => (link.lost ? setTimeout(drop, LINGER_MS, link).unref() : drop(link)));
    client.on("error", hangUp).on("end", hangUp);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  return {
    port: (server.address() as AddressInfo).port,
    clientPorts: () => [...links].flatMap(({ target }) => target.localPort ?? []),
    intercept: (text) =>
      new Promise((spring) => {
        trap = { text, spring };
      }),
    blackHole() {
      for (const link of links) link.lost = true;
    },
    partition() {
      const steps: (() => unknown)[] = [];
      delayed = steps;
      return () => {
        delayed = undefined;
        for (const step of steps.splice(0)) step();
      };
    },
    close() {
      server.close();
      for (const link of links) drop(link);
    },
  };
}
