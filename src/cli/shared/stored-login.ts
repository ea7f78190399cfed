import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import type { Login } from "../../sdk/login.js";
import { noToken } from "../../sdk/token-source.js";
import { withLock } from "./file-lock.js";

/** How long an issuer that did not answer is left alone, while the token is still good. */
const RETRY_MS = 15_000;

/** Each server has a file, named after its whole address, so that no other server's is ever read for it. */
function fileOf(server: string): string {
  const stated = process.env.XDG_CONFIG_HOME ?? "";
  const folder = isAbsolute(stated) ? stated : join(homedir(), ".config");
  return join(folder, "caproute", "logins", `${createHash("sha256").update(server).digest("hex").slice(0, 32)}.json`);
}

function hasFile(server: string): boolean {
  try {
    return existsSync(fileOf(server));
  } catch {
    // A container's user may have no home.
    return false;
  }
}

/** A damaged file is no login, so that `login` and `logout` can replace it. */
async function read(server: string): Promise<Login | undefined> {
  try {
    const stored = JSON.parse(await readFile(fileOf(server), "utf8"));
    return stored?.server === server && typeof stored.login?.token === "string" ? stored.login : undefined;
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** Needs the lock. A reader sees the old file or the new one. */
async function write(server: string, login: Login | undefined): Promise<void> {
  const file = fileOf(server);
  const draft = `${file}.new`;
  await rm(draft, { force: true });
  if (!login) return rm(file, { force: true });
  await writeFile(draft, JSON.stringify({ server, login }), { mode: 0o600, flag: "wx", flush: true });
  await rename(draft, file);
}

/** Stores a login, or with none removes it. Answers with the one that was there. */
export async function replaceLogin(server: string, login: Login | undefined): Promise<Login | undefined> {
  if (!login && !hasFile(server)) return undefined;
  const file = fileOf(server);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  return withLock(file, async () => {
    const before = await read(server);
    await write(server, login);
    return before;
  });
}

function ended(server: string, why: string): Error {
  return new Error(`the login to ${server} has ended (${why}); run "caproute login" again, or "caproute logout"`);
}

async function existing(server: string): Promise<Login> {
  const login = await read(server);
  if (!login) throw ended(server, "its file is gone or damaged");
  return login;
}

async function renewedToken(server: string): Promise<string> {
  // Another command may have renewed it while this one waited for the lock.
  const login = await existing(server);
  if (Date.now() < login.renewAt) return login.token;
  const { renew, Refused } = await import("../../sdk/login.js");
  const next = await renew(login).catch((error: Error): Login => {
    const isOver = error instanceof Refused;
    if (Date.now() >= login.expiresAt)
      throw isOver ? ended(server, error.message) : new Error(`cannot renew the login to ${server}: ${error.message}`);
    return { ...login, renewAt: Math.min(login.expiresAt, Date.now() + RETRY_MS) };
  });
  await write(server, next);
  return next.token;
}

/** Gives the token of the login to that server, renewed if it is due. Undefined if nobody has logged in there. */
export function storedLogin(server: string): (() => Promise<string>) | undefined {
  if (!hasFile(server)) return undefined;
  return async () => {
    try {
      const { token, renewAt } = await existing(server);
      return Date.now() < renewAt ? token : await withLock(fileOf(server), () => renewedToken(server));
    } catch (error) {
      throw noToken((error as Error).message);
    }
  };
}
