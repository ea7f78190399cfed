import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  logLevel: "warn",
  // The content security policy allows no data URLs, so nothing is inlined.
  build: { outDir: "../../dist/console", emptyOutDir: false, assetsInlineLimit: 0, modulePreload: { polyfill: false } },
});
