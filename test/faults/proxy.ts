import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A lost connection is closed at last, so that a long run does not fill the database with them. */
const LINGER_MS = 15_000;

interface Link {
  readonly replica: Socket;
  readonly database: Socket;
  lost: boolean;
}

/** Bytes on their way to the database. Nothing more passes on their connection until `resume`. */
export interface Intercepted {
  readonly bytes: Buffer;
  forward(bytes: Buffer): void;
  resume(): void;
}

/** The network between one replica and the database, on loopback. */
export interface Network {
  readonly port: number;
  /** The ports that the database sees as `client_port`. */
  clientPorts(): number[];
  /** Holds back the next bytes from the replica that contain `text`. */
  intercept(text: string): Promise<Intercepted>;
  /** Every open connection goes silent for good, and neither end is told. New ones work. */
  blackHole(): void;
  close(): void;
}

export async function startProxy(databasePort: number): Promise<Network> {
  const links = new Set<Link>();
  let trap: { text: string; spring(caught: Intercepted): void } | undefined;

  function drop(link: Link): void {
    links.delete(link);
    link.replica.destroy();
    link.database.destroy();
  }

  const server = createServer({ noDelay: true, allowHalfOpen: true }, (replica) => {
    const database = connect({ host: "127.0.0.1", port: databasePort, noDelay: true });
    const link: Link = { replica, database, lost: false };
    links.add(link);
    const forward = (bytes: Buffer): void => void (link.lost || database.write(bytes));
    replica.on("data", (bytes) => {
      if (link.lost || !trap || !bytes.includes(trap.text)) return forward(bytes);
      replica.pause();
      trap.spring({ bytes, forward, resume: () => void replica.resume() });
      trap = undefined;
    });
    database.on("data", (bytes) => link.lost || replica.write(bytes));
    database.on("error", () => {}).on("close", () => link.lost || replica.end());
    const hangUp = (): void => void (link.lost ? setTimeout(drop, LINGER_MS, link).unref() : drop(link));
    replica.on("error", hangUp).on("end", hangUp);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  return {
    port: (server.address() as AddressInfo).port,
    clientPorts: () => [...links].flatMap(({ database }) => database.localPort ?? []),
    intercept: (text) =>
      new Promise((spring) => {
        trap = { text, spring };
      }),
    blackHole() {
      for (const link of links) link.lost = true;
    },
    close() {
      server.close();
      for (const link of links) drop(link);
    },
  };
}
