import { chmodSync, chownSync, copyFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { selfSigned } from "../server/certificate.js";
import { type Postgres, query, startPostgres } from "../support/postgres.js";
import { requires, requiresOwnPostgres } from "../support/requires.js";
import { open, rowsOf } from "./opened.js";

const HBA = `
local all all trust
host all postgres 127.0.0.0/8 trust
hostssl all scram 127.0.0.0/8 scram-sha-256
hostssl all clear 127.0.0.0/8 password
hostnossl all plain 127.0.0.0/8 trust
host all bare 127.0.0.0/8 trust
`;

describe.runIf(requiresOwnPostgres() && requires("openssl"))("a database URL", () => {
  let cluster: Postgres;
  let directory: string;
  let names: Record<string, string>;

  beforeAll(async () => {
    // A socket's path must be short, and the server may run as another user.
    directory = mkdtempSync("/tmp/caproute-");
    chmodSync(directory, 0o777);
    const [{ tlsCert, tlsKey }, hba_file] = [selfSigned(), join(directory, "hba.conf")];
    const [ssl_cert_file, ssl_key_file] = [join(directory, "cert.pem"), join(directory, "key.pem")];
    writeFileSync(hba_file, HBA);
    copyFileSync(tlsCert, ssl_cert_file);
    copyFileSync(tlsKey, ssl_key_file);
    cluster = await startPostgres({
      settings: { hba_file, ssl_cert_file, ssl_key_file, unix_socket_directories: directory },
    });
    const [{ data_directory }] = await query(cluster.url, "show data_directory");
    const { uid, gid } = statSync(data_directory);
    chownSync(ssl_key_file, uid, gid);
    await query(cluster.url, "alter system set ssl = on");
    await cluster.restart();
    await query(
      cluster.url,
      `set password_encryption = 'scram-sha-256'; create role plain login superuser; create role bare login;
      create role scram login superuser password 'p%zz'; create role clear login superuser password 'secret'`,
    );
    names = {
      PORT: String(cluster.port),
      OWN: tlsCert,
      OTHER: selfSigned().tlsCert,
      FOLDER: encodeURIComponent(directory),
    };
  });
  afterAll(async () => {
    await cluster.close();
    rmSync(directory, { recursive: true });
  });

  /** "TLS", "plain", or the error. */
  async function outcomeOf(template: string): Promise<string> {
    const url = `postgresql://${template.replace(/PORT|OWN|OTHER|FOLDER/g, (name) => names[name])}`;
    try {
      const [{ ssl }] = await rowsOf(await open({ url }), "select ssl from pg_stat_ssl where pid = pg_backend_pid()");
      return ssl ? "TLS" : "plain";
    } catch (error) {
      return String(error);
    }
  }

  test.for([
    ["postgres@127.0.0.1:PORT/postgres", /^TLS/],
    ["plain@127.0.0.1:PORT/postgres", /^plain/],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=disable", /^plain/],
    ["scram:p%zz@127.0.0.1:PORT/postgres?sslmode=allow", /^TLS/],
    ["scram:wrong@127.0.0.1:PORT/postgres", /password authentication failed/],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=require", /^TLS/],
    ["plain@127.0.0.1:PORT/postgres?sslmode=require", /no pg_hba.conf entry/],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=require&sslrootcert=OTHER", /self-signed/],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=verify-ca&sslrootcert=OWN", /^TLS/],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=verify-ca", /self-signed/],
    ["postgres@127.0.0.1:PORT/postgres?sslmode=verify-full", /self-signed/],
    ["postgres@127.0.0.1:PORT/postgres?ssl=true", /self-signed/],
    ["scram:p%zz@127.0.0.1:PORT/postgres?sslmode=verify-full&sslrootcert=OWN", /^TLS/],
    // The certificate names 127.0.0.1 and localhost, and not this way to the same server.
    ["postgres@[::ffff:127.0.0.1]:PORT/postgres?sslmode=verify-full&sslrootcert=OWN", /does not match/],
    ["postgres@127.0.0.1:PORT/postgres?sslrootcert=system", /self-signed/],
    ["postgres@127.0.0.1:PORT/postgres?sslrootcert=system&sslmode=require", /use sslmode=verify-full/],
    ["scram:p%25zz@127.0.0.1:PORT/postgres?sslmode=require&channel_binding=require", /^TLS/],
    ["clear:secret@127.0.0.1:PORT/postgres?channel_binding=prefer", /^TLS/],
    ["clear:secret@127.0.0.1:PORT/postgres?channel_binding=require", /needs TLS and a SCRAM password/],
    ["postgres@127.0.0.1:PORT/postgres?channel_binding=require", /needs TLS and a SCRAM password/],
    ["postgres@/postgres?host=FOLDER&port=PORT", /^plain/],
    ["postgres@:PORT/postgres?host=FOLDER&sslmode=require", /^plain/],
    ["postgres@FOLDER:PORT/postgres", /^plain/],
    ["?host=FOLDER&port=PORT&user=postgres&dbname=missing", /database "missing" does not exist/],
  ] as const)("%s gives %s", async ([template, outcome]) => {
    expect(await outcomeOf(template)).toMatch(outcome);
  });

  test("with sslrootcert=system trusts the system's authorities", async () => {
    vi.stubEnv("SSL_CERT_FILE", names.OWN);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await outcomeOf("postgres@127.0.0.1:PORT/postgres?sslrootcert=system")).toBe("TLS");
  });

  test("of a role without rights to the schema is refused with a statement that mends it", async () => {
    const url = await cluster.createDatabase();
    await query(url, "revoke create on schema public from public");
    const template = `bare@127.0.0.1:PORT${new URL(url).pathname}`;
    const [remedy] = /GRANT .*/.exec(await outcomeOf(template));
    await query(url, remedy);
    expect(await outcomeOf(template)).toBe("TLS");
  });
});
