import { readdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Issuer, offersOf } from "../../api/issuer.js";
import type { Route } from "./route.js";

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** The page calls the issuers that people sign in at, and runs nothing of theirs. */
function policyFor(issuers: readonly Issuer[]): string {
  const origins = new Set(offersOf(issuers).map(({ url }) => new URL(url).origin));
  return [
    "default-src 'none'",
    ...["script", "style", "img"].map((kind) => `${kind}-src 'self'`),
    ["connect-src 'self'", ...origins].join(" "),
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ");
}

async function fileRoute(path: string, file: string, caching: string, policy: string): Promise<Route> {
  const body = await readFile(file);
  return {
    path,
    methods: ["GET", "HEAD"],
    handle(_request, response) {
      response.writeHead(200, {
        "content-type": TYPES[extname(file)] ?? "application/octet-stream",
        "content-length": body.length,
        "cache-control": caching,
        "content-security-policy": policy,
        "x-content-type-options": "nosniff",
        "referrer-policy": "no-referrer",
      });
      response.end(body);
    },
  };
}

/** One route for each built file, so that no path from a request ever reaches the file system. They need no token. */
export async function consoleRoutes(issuers: readonly Issuer[]): Promise<Route[]> {
  // That is the package's root when tests run the source, and `dist` otherwise.
  const above = fileURLToPath(new URL("../../..", import.meta.url));
  const built = join(above, import.meta.url.endsWith(".ts") ? "dist" : "", "console");
  const assets = await readdir(join(built, "assets")).catch(() => []);
  if (assets.length === 0) return [];
  const policy = policyFor(issuers);
  return Promise.all([
    fileRoute("/", join(built, "index.html"), "no-cache", policy),
    // An asset's name holds a hash of its content.
    ...assets.map((name) =>
      fileRoute(`/assets/${name}`, join(built, "assets", name), "max-age=31536000, immutable", policy),
    ),
  ]);
}
