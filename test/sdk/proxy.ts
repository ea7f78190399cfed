import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { createServer as createTlsServer, type TlsOptions } from "node:tls";
import { onTestFinished } from "vitest";
import { inOrderFor } from "../../src/sdk/affinity.js";

/** A loopback relay in front of one of the test's servers, closed with the test. */
export interface Proxy {
  readonly url: string;
  /** How many connections it has accepted. */
  connections(): number;
  /** Cuts the connection in place of the next reply that holds `text`. */
  loseReplyWith(text: string): Promise<void>;
  /** Holds the replies on the open connections back, until what it returns is called. */
  delayReplies(): () => void;
  /** The open connections stay open and carry nothing more. */
  silence(): void;
  /** No connection carries anything, new ones included, until `cut`. */
  partition(): void;
  /** Cuts the open connections, and carries new ones. */
  cut(): void;
  /** Cuts every connection and refuses new ones. */
  close(): void;
}

/** A concurrent test passes its own `onTestFinished`. */
export async function startProxy(port: number, tls?: TlsOptions, onFinished = onTestFinished): Promise<Proxy> {
  const sockets = new Set<Socket>();
  const silent = new Set<Socket>();
  let partitioned = false;
  let losing: { text: string; done(): void } | undefined;

  function relay(near: Socket): void {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    const cut = (): void => {
      near.destroy();
      far.destroy();
    };
    for (const socket of [near, far]) sockets.add(socket.on("error", cut).on("close", cut));
    if (partitioned) silent.add(near).add(far);
    near.on("data", (bytes) => silent.has(near) || far.write(bytes));
    far.on("data", (bytes) => {
      if (losing && bytes.includes(losing.text)) {
        losing.done();
        losing = undefined;
        cut();
      } else if (!silent.has(far)) near.write(bytes);
    });
  }

  const server = tls ? createTlsServer(tls, relay) : createServer({ noDelay: true }, relay);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const cut = (): void => {
    partitioned = false;
    for (const socket of sockets) socket.destroy();
  };
  const silence = (): void => {
    for (const socket of sockets) silent.add(socket);
  };
  const close = (): void => {
    server.close();
    cut();
  };
  onFinished(close);
  return {
    url: `${tls ? "https://localhost" : "http://127.0.0.1"}:${(server.address() as AddressInfo).port}`,
    connections: () => sockets.size / 2,
    loseReplyWith: (text) =>
      new Promise((done) => {
        losing = { text, done };
      }),
    delayReplies() {
      const held = [...sockets].filter(({ remotePort }) => remotePort === port).map((far) => far.pause());
      return () => {
        for (const far of held) far.resume();
      };
    },
    silence,
    partition() {
      partitioned = true;
      silence();
    },
    cut,
    close,
  };
}

/** The list of URLs with which a client tries them, in that namespace, in the order given. */
export function triedInOrder(namespace: string, urls: readonly string[]): string[] {
  const places = inOrderFor(namespace, [...urls.keys()]);
  return urls.map((_, place) => urls[places.indexOf(place)] ?? "");
}
