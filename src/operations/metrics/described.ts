import type { Registry } from "prom-client";

/** The configuration of a metric that has a series for each namespace. */
export function described(registry: Registry, name: string, help: string, ...labelNames: string[]) {
  return { name: `caproute_${name}`, help, labelNames: ["namespace", ...labelNames], registers: [registry] };
}
