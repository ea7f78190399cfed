import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];

/** Node 20 cannot name the system's authorities. These are their files on Debian, Red Hat, and Alpine or macOS. */
const SYSTEM_ROOTS = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];

/** pg's own `ssl` parameter. */
const MODE_OF_SSL: Record<string, string> = {
  true: "verify-full",
  1: "verify-full",
  "no-verify": "require",
  false: "disable",
  0: "disable",
};

function firstFile(...paths: (string | undefined)[]): string | undefined {
  return paths.find((path) => path && existsSync(path));
}

function withMode(url: URL, sslmode: string, sslrootcert?: string): string {
  const copy = new URL(url);
  for (const name of ["ssl", "sslrootcert"]) copy.searchParams.delete(name);
  for (const [name, value] of Object.entries({ uselibpqcompat: "true", sslmode, sslrootcert }))
    if (value) copy.searchParams.set(name, value);
  return copy.href;
}

/** The URLs that make pg treat TLS as psql would: one, or for `prefer` a second without TLS to fall back on. */
export function urlsToTry(url: URL): [string, string?] {
  const given = (name: string): string | undefined => url.searchParams.get(name) || undefined;
  const root = given("sslrootcert") ?? (process.env.PGSSLROOTCERT || undefined);
  const hasFiles = root === "system" || ["sslrootcert", "sslcert", "sslkey"].some(given);
  const implied = MODE_OF_SSL[given("ssl") ?? ""] ?? (hasFiles ? "verify-full" : undefined);
  const mode = given("sslmode") ?? implied ?? (process.env.PGSSLMODE || "prefer");
  if (mode === "no-verify") return [withMode(url, "require")];
  if (!MODES.includes(mode)) throw new Error(`its sslmode is not known; give one of ${MODES.join(", ")}`);

  const overSocket = /^(\/|%2f)/i.test(given("host") ?? url.hostname);
  if (overSocket || mode === "disable") return [withMode(url, "disable")];
  if (root === "system") {
    if (mode !== "verify-full")
      throw new Error(
        "sslrootcert=system trusts any public certificate unless its name is checked; use sslmode=verify-full",
      );
    return [withMode(url, mode, firstFile(process.env.SSL_CERT_FILE, ...SYSTEM_ROOTS))];
  }
  if (mode === "allow" || mode === "prefer") return [withMode(url, "prefer"), withMode(url, "disable")];
  const file = root ?? firstFile(join(homedir(), ".postgresql", "root.crt"));
  // Without a file Node trusts the public authorities, whose certificates prove nothing but a name.
  return [withMode(url, mode === "verify-ca" && !file ? "verify-full" : mode, file)];
}
