import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Plugin } from "vite";

/**
 * Gives tests the product's modules from `dist/`, which Node loads as they are. Vitest would rewrite each source so
 * that every use of an import is a call.
 */
export function builtModules(root: string): Plugin {
  return {
    name: "built-modules",
    enforce: "pre",
    config: () => ({ test: { server: { deps: { external: [/\/dist\/(src|migrations)\//] } } } }),
    resolveId(id, importer) {
      if (importer === undefined || !id.startsWith(".")) return undefined;
      const built = join(root, "dist", relative(root, resolve(dirname(importer), id)));
      return existsSync(built) ? built : undefined;
    },
  };
}
