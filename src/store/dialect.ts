import { PostgreSqlKnexDialect } from "@mikro-orm/postgresql";
import type pg from "pg";
import type { Connection } from "./connection.js";
import { connectionLost } from "./unavailable.js";

/** knex's dialect for PostgreSQL, with a pool of the connections that `open` makes. */
export function dialectOf(open: (config: pg.ClientConfig) => Promise<Connection>): typeof PostgreSqlKnexDialect {
  return class extends PostgreSqlKnexDialect {
    acquireRawConnection(): Promise<Connection> {
      return open({ types: this.connectionSettings.types });
    }

    /** pg and the pool give most of their errors no code. */
    acquireConnection(): Promise<Connection> {
      return super.acquireConnection().catch((error: unknown) => {
        throw connectionLost(error);
      });
    }

    validateConnection(connection: Connection): boolean {
      return !connection.unfit;
    }
  };
}
