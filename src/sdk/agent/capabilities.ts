import { isDeepStrictEqual } from "node:util";
import { normalisePattern } from "../../core/capability/normalise.js";
import { PatternIndex } from "../../core/capability/pattern-index.js";
import { onAbort } from "../abort.js";
import { checked, invalidOption } from "../error.js";
import { checkOptions, type Keys } from "../known-keys.js";
import { checkedMs } from "../options.js";
import { untraced } from "../tracing.js";
import { createBell } from "./bell.js";
import { type Detail, type DetailOptions, detailOf } from "./details.js";
import { type Handler, messageOf } from "./handler.js";
import { isStandardSchema, validating } from "./standard-schema.js";

export interface CapabilityOptions extends DetailOptions {
  /** Whether the capability works now. False, a throw or a timeout takes it out of routing until it passes again. */
  readonly probe?: (signal: AbortSignal) => boolean | Promise<boolean>;
  /** The rest between probes. Unset means 5 s. */
  readonly probeIntervalMs?: number;
  /** Unset means 5 s. */
  readonly probeTimeoutMs?: number;
}

const CAPABILITY_KEYS: Keys<CapabilityOptions> = {
  probe: true,
  probeIntervalMs: true,
  probeTimeoutMs: true,
  description: true,
  inputSchema: true,
  originalName: true,
};

interface Capability
  extends Required<Pick<CapabilityOptions, "probeIntervalMs" | "probeTimeoutMs">>,
    Pick<CapabilityOptions, "probe"> {
  readonly pattern: string;
  readonly detail: Detail | undefined;
  readonly dropped: AbortController;
  /** Unset until its probe has answered. */
  up: boolean | undefined;
}

export interface Capabilities {
  add(pattern: string, handler: Handler, options?: CapabilityOptions): void;
  drop(pattern: string): void;
  patterns(): string[];
  details(): Detail[];
  /** Changes whenever the patterns or their details do. */
  revision(): number;
  down(): string[];
  /** Also knows dropped patterns, whose tasks may still be on their way. */
  handlerOf(pattern: string): Handler | undefined;
  /** The pattern that the server would match. */
  bestFor(requirement: string): string | undefined;
  /** Probes until `closing` aborts, and resolves when each probe has answered once. */
  watch(onChange: () => void, closing: AbortSignal): Promise<unknown>;
}

export function checkedPattern(text: string): string {
  return checked("pattern", (field) => normalisePattern(text, field));
}

async function faultOf({ probe, probeTimeoutMs, dropped }: Capability): Promise<string | undefined> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), probeTimeoutMs);
  const unwatch = onAbort(dropped.signal, () => limit.abort());
  const late = new Promise<string>((resolve) =>
    onAbort(limit.signal, () => resolve(`did not answer within ${probeTimeoutMs} ms`)),
  );
  const answer = async () => ((await probe?.(limit.signal)) ? undefined : "did not return true");
  const fault = await Promise.race([late, answer().catch((error: unknown) => `threw: ${messageOf(error)}`)]);
  clearTimeout(timer);
  unwatch();
  return fault;
}

export function createCapabilities(log: (message: string) => void): Capabilities {
  const declared = new PatternIndex<Capability>();
  const handlers = new Map<string, Handler>();
  const all = (): Capability[] => [...declared.all()].map(({ value }) => value);
  let revision = 0;
  let changed: (() => void) | undefined;

  async function probeOnce(capability: Capability): Promise<void> {
    const fault = await faultOf(capability);
    const up = fault === undefined;
    if (capability.dropped.signal.aborted || up === capability.up) return;
    if (!up) log(`${capability.pattern} is down: its probe ${fault}`);
    else if (capability.up === false) log(`${capability.pattern} is up again`);
    capability.up = up;
    changed?.();
  }

  async function keepProbing(capability: Capability): Promise<void> {
    const { signal } = capability.dropped;
    const bell = createBell(signal);
    for (;;) {
      await bell.rest(capability.probeIntervalMs);
      if (signal.aborted) return;
      await probeOnce(capability);
    }
  }

  async function beginProbing(capability: Capability): Promise<void> {
    if (!capability.probe) return;
    await probeOnce(capability);
    void keepProbing(capability);
  }

  function remove(pattern: string): void {
    declared.get(pattern)?.value.dropped.abort();
    declared.delete(pattern);
  }

  return {
    add(text, handler, options = {}) {
      const pattern = checkedPattern(text);
      if (typeof handler !== "function") throw invalidOption("handler", "is not a function; the options come after it");
      checkOptions(options, CAPABILITY_KEYS);
      const { probe, probeIntervalMs = 5_000, probeTimeoutMs = 5_000 } = options;
      if (probe !== undefined && typeof probe !== "function") throw invalidOption("probe", "is not a function");
      const capability: Capability = {
        pattern,
        detail: detailOf(pattern, text, options, log),
        probe,
        probeIntervalMs: checkedMs(probeIntervalMs, "probeIntervalMs", 1),
        probeTimeoutMs: checkedMs(probeTimeoutMs, "probeTimeoutMs", 1),
        dropped: new AbortController(),
        up: probe ? undefined : true,
      };
      const before = declared.get(pattern)?.value;
      if (!before || !isDeepStrictEqual(before.detail, capability.detail)) revision++;
      remove(pattern);
      declared.add(pattern, capability);
      const { inputSchema } = options;
      handlers.set(
        pattern,
        isStandardSchema(inputSchema) ? validating(inputSchema, handler as Handler<unknown>) : handler,
      );
      if (changed) void untraced(() => beginProbing(capability));
      changed?.();
    },
    drop(text) {
      const pattern = checkedPattern(text);
      if (declared.get(pattern)) revision++;
      remove(pattern);
      changed?.();
    },
    patterns: () => all().map(({ pattern }) => pattern),
    details: () => all().flatMap(({ detail }) => detail ?? []),
    revision: () => revision,
    down: () => all().flatMap(({ pattern, up }) => (up ? [] : [pattern])),
    handlerOf: (pattern) => handlers.get(pattern),
    bestFor: (requirement) => declared.match(requirement)[0]?.text,
    watch(onChange, closing) {
      changed = onChange;
      onAbort(closing, () => {
        changed = undefined;
        for (const { dropped } of all()) dropped.abort();
      });
      return Promise.all(all().map(beginProbing));
    },
  };
}
