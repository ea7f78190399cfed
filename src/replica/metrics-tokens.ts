import type { Live } from "../core/live.js";
import { checkedToken, tokensIn } from "./admin-tokens.js";
import { type Following, followFiles } from "./setting-file.js";

const MAKE_ONE = "make one with: openssl rand -hex 32";

export interface MetricsTokenSettings {
  /** The value of CAPROUTE_METRICS_TOKEN. */
  readonly metricsToken?: string | undefined;
  readonly metricsTokenFile?: string | undefined;
  readonly publicMetrics?: boolean;
}

/** The tokens that read `/metrics`, and nothing else. */
export function readMetricsTokens(
  { metricsToken, metricsTokenFile, publicMetrics }: MetricsTokenSettings,
  adminTokens: Live<readonly string[]>,
  following: Following | undefined,
): Live<readonly string[]> | undefined {
  if (!metricsToken && metricsTokenFile === undefined) return undefined;
  if (metricsToken && metricsTokenFile !== undefined)
    throw new Error("CAPROUTE_METRICS_TOKEN and --metrics-token-file both name metrics tokens; give only one");
  const source = metricsToken ? "CAPROUTE_METRICS_TOKEN" : "--metrics-token-file";
  if (publicMetrics) throw new Error(`--public-metrics opens /metrics to anyone, but ${source} is set; give only one`);

  function apart(tokens: string[]): string[] {
    if (!tokens.some((token) => adminTokens.current.includes(token))) return tokens;
    throw new Error(`${source} holds an admin token, which would let the scraper do anything; make another`);
  }
  if (metricsTokenFile === undefined)
    return { current: apart([checkedToken(source, String(metricsToken).trim(), MAKE_ONE)]) };
  return followFiles(
    { [source]: metricsTokenFile },
    ([contents]) => apart(tokensIn(source, contents, MAKE_ONE)),
    following,
  );
}
