import { isLoopback } from "../api/loopback.js";
import type { Live } from "../core/live.js";
import type { TlsIdentity } from "../server/shared/listener.js";
import { type AdminTokenSettings, readAdminTokens } from "./admin-tokens.js";
import { type MetricsTokenSettings, readMetricsTokens } from "./metrics-tokens.js";
import type { Following } from "./setting-file.js";
import { readTlsIdentity } from "./tls.js";

export interface ProtectionSettings extends AdminTokenSettings, MetricsTokenSettings {
  readonly host: string;
  readonly tlsCert?: string | undefined;
  readonly tlsKey?: string | undefined;
  /** Something else, such as a proxy or a mesh, encrypts whatever crosses a network. */
  readonly tlsElsewhere?: boolean | undefined;
}

/** How a server is protected, and what its operator should know of that. */
export interface Protection {
  readonly auth: "none" | "token";
  readonly adminTokens: Live<readonly string[]> | undefined;
  readonly metricsTokens: Live<readonly string[]> | undefined;
  readonly tls: Live<TlsIdentity> | undefined;
  readonly warnings: readonly string[];
}

/** Applies the defaults, which depend on who can reach the host, and reads the files. */
export function chooseProtection(settings: ProtectionSettings, following?: Following): Protection {
  const exposed = !isLoopback(settings.host);
  const auth = settings.auth ?? (exposed ? "token" : "none");
  const adminTokens = auth === "token" ? readAdminTokens(settings, following) : undefined;
  const metricsTokens = adminTokens && readMetricsTokens(settings, adminTokens, following);
  const tls = readTlsIdentity(settings.tlsCert, settings.tlsKey, following);
  if (auth === "token" && exposed && !tls && !settings.tlsElsewhere) {
    const remedy = "give --tls-cert and --tls-key, or --tls-elsewhere if a proxy or a mesh encrypts its traffic";
    throw new Error(`on ${settings.host}, tokens would cross the network in plain text; ${remedy}`);
  }
  const warnings: string[] = [];
  if (auth === "none" && exposed) {
    warnings.push(`ANYONE WHO CAN REACH ${settings.host} IS AN ADMIN of every namespace; use --auth token`);
  }
  if (auth === "none" && (settings.adminToken || settings.adminTokenFile !== undefined)) {
    warnings.push("the admin token is ignored, and no call needs one; add --auth token");
  }
  if (auth === "none" && (settings.metricsToken || settings.metricsTokenFile !== undefined)) {
    warnings.push("the metrics token is ignored, and /metrics needs none; add --auth token");
  }
  return { auth, adminTokens, metricsTokens, tls, warnings };
}
