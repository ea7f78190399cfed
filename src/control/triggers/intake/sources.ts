import type { Context } from "../../../api/context.js";
import { Rejection } from "../../../core/rejection.js";
import { ConnectionEntity, type ConnectionRow } from "../../../store/entities/connections.js";
import { markOf } from "../connections/keyring.js";
import { goodSecrets } from "../connections/secrets.js";

const MOST_REMEMBERED = 1_000;

/** The connection that an event comes by, under one of its secrets. */
export interface Source extends Pick<ConnectionRow, "id" | "name" | "provider"> {
  readonly namespace: string;
  /** Says which secret. */
  readonly mark: string;
}

/** A secret that is opened already, so that it outlasts the key that it was read under. */
export interface Verifier {
  readonly source: Source;
  readonly secret: string;
}

/** A connection's secret, and then the old one during an overlap. */
export type Verifiers = readonly [Verifier, ...Verifier[]];

export function unknownPath(): Rejection {
  return new Rejection("CONNECTION_NOT_FOUND", "no connection has this path; post to a connection's webhook_path");
}

/** Connections as they were last read. One may be out of date, so an event's transaction checks its secret again. */
export class Sources {
  readonly #known = new Map<string, Verifiers>();

  constructor(private readonly context: Context) {}

  async recall(id: string): Promise<Verifiers> {
    return this.#known.get(id) ?? this.read(id);
  }

  async read(id: string): Promise<Verifiers> {
    const row = await this.context.database.forJob("webhooks").em().findOne(ConnectionEntity, { id });
    this.#known.delete(id);
    if (!row?.secret) throw unknownPath();
    const { keyring, engine, log } = this.context;
    const { namespace, name, provider } = row;
    const [verifier, ...others] = goodSecrets(row, engine.now).flatMap((sealed) => {
      try {
        return { source: { namespace, id, name, provider, mark: markOf(sealed) }, secret: keyring.open(sealed, id) };
      } catch (err) {
        log.error({ err, namespace, connection: name }, "cannot decrypt a connection's secret");
        // It is not kept then, so that a new secret mends it at once. A lost old secret must not stop the new one.
        if (sealed === row.secret) throw err;
        return [];
      }
    });
    const verifiers: Verifiers = [verifier as Verifier, ...others];
    if (this.#known.size === MOST_REMEMBERED) this.#known.clear();
    this.#known.set(id, verifiers);
    return verifiers;
  }
}
