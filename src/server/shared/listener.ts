import { once } from "node:events";
import { type AddressInfo, createServer, isIPv6, type Server } from "node:net";

/** What both ports present, as PEM. `cert` is the server's certificate, followed by any intermediates. */
export interface TlsIdentity {
  readonly cert: Buffer;
  readonly key: Buffer;
}

/** One of the two ports, serving. */
export interface Listener {
  readonly port: number;
  /** Stops listening, and resolves when the connections have closed by themselves. */
  close(): Promise<void>;
  /** Cuts the connections that are left. */
  destroy(): void;
}

export function formatAddress(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

function explain(error: NodeJS.ErrnoException, flag: string): string {
  if (error.code === "EADDRINUSE") return `the port is already in use; stop what uses it, or choose another ${flag}`;
  if (error.code === "EACCES") return `this user may not open the port; choose another ${flag}`;
  if (error.code === "EADDRNOTAVAIL") return "this machine has no such address; choose another --host";
  return error.message;
}

/** Answers with the port that was bound. */
export async function listen(server: Server, host: string, port: number, flag: string): Promise<number> {
  await once(server.listen({ host, port, backlog: 4_096 }), "listening").catch((error: NodeJS.ErrnoException) => {
    throw new Error(`cannot listen on ${formatAddress(host, port)}: ${explain(error, flag)}`);
  });
  return (server.address() as AddressInfo).port;
}

/** Fails if the ports, named by their flags, cannot all be bound together. */
export async function requireFreePorts(host: string, ports: Record<string, number>): Promise<void> {
  const probes: Server[] = [];
  try {
    for (const [flag, port] of Object.entries(ports)) {
      const probe = createServer((socket) => socket.destroy());
      await listen(probe, host, port, flag);
      probes.push(probe);
    }
  } finally {
    await Promise.all(probes.map((probe) => once(probe.close(), "close")));
  }
}
