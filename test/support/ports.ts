import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

// Below the ports that the system hands out, which any connection could take before a server starts or restarts.
const [FIRST, COUNT] = [20_000, 12_000];
const MOST_TRIES = 100;

/** Each process walks on from a place of its own, so it gives no port twice. */
let next = randomInt(COUNT);

/** A loopback port that was free a moment ago. Where a server can pick its own, pass it 0 instead. */
export async function freePort(): Promise<number> {
  for (let tries = 1; ; tries++) {
    const port = FIRST + (next++ % COUNT);
    const server = createServer().listen(port, "127.0.0.1");
    try {
      await once(server, "listening");
      await once(server.close(), "close");
      return port;
    } catch (error) {
      if (tries === MOST_TRIES) throw error;
    }
  }
}
