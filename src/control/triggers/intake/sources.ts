import type { Context } from "../../../api/context.js";
import { Rejection } from "../../../core/rejection.js";
import { ConnectionEntity, type ConnectionRow } from "../../../store/entities/connections.js";

const MOST_REMEMBERED = 1_000;

/** The connection that an event comes by. Its secret is sealed. */
export interface Source extends Pick<ConnectionRow, "id" | "name" | "provider"> {
  readonly namespace: string;
  readonly secret: string;
}

export function unknownPath(): Rejection {
  return new Rejection("CONNECTION_NOT_FOUND", "no connection has this path; post to a connection's webhook_path");
}

export function openSecret({ keyring, log }: Context, { namespace, id, name, secret }: Source): string {
  try {
    return keyring.open(secret, id);
  } catch (err) {
    log.error({ err, namespace, connection: name }, "cannot decrypt a connection's secret");
    throw err;
  }
}

/** Connections as they were last read. One may be out of date, so an event's transaction checks its secret again. */
export class Sources {
  readonly #known = new Map<string, Source>();

  constructor(private readonly context: Context) {}

  async recall(id: string): Promise<Source> {
    return this.#known.get(id) ?? this.read(id);
  }

  async read(id: string): Promise<Source> {
    const row = await this.context.database.forJob("webhooks").em().findOne(ConnectionEntity, { id });
    this.#known.delete(id);
    if (!row?.secret) throw unknownPath();
    const source = { namespace: row.namespace, id, name: row.name, provider: row.provider, secret: row.secret };
    // One that cannot be opened is not kept, so that a new secret mends it at once.
    openSecret(this.context, source);
    if (this.#known.size === MOST_REMEMBERED) this.#known.clear();
    this.#known.set(id, source);
    return source;
  }
}
