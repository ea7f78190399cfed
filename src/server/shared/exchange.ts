import type { Exchange } from "../../api/endpoint.js";
import type { CallSpan, RpcSystem } from "./call-span.js";
import type { Place } from "./place.js";

/**
 * What the adapters' exchanges share. Both RPC libraries also signal "cancelled" at the normal end of a call, which
 * must not look like a caller that left before its grant.
 */
export abstract class CallExchange implements Exchange {
  #outcome: "open" | "answered" | "cancelled" = "open";
  #controller: AbortController | undefined;
  parked = false;
  /** Set by the pipeline while the handler runs. */
  onPark: (() => void) | undefined;
  trace: CallSpan | undefined;

  /** Only a call that was refused, or that goes round the pipeline, has no place. */
  constructor(readonly place: Place | undefined) {}

  abstract get system(): RpcSystem;
  abstract header(name: string): string | undefined;
  protected abstract hasEnded(): boolean;
  protected abstract onEnd(listener: () => void): void;

  /** The heap that an ordinary wait takes. Over Connect, a GetTask measured 24 kB and a Lease 26 kB. */
  protected waitBytes(): number {
    return 26_000;
  }

  get cancelled(): boolean {
    return this.#outcome === "open" ? this.hasEnded() : this.#outcome === "cancelled";
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      const controller = new AbortController();
      const abortIfCancelled = (): void => {
        if (this.cancelled) controller.abort();
      };
      this.#controller = controller;
      abortIfCancelled();
      this.onEnd(abortIfCancelled);
    }
    return this.#controller.signal;
  }

  reserveWait(extraBytes = 0): void {
    const refusal = this.place?.reserveWait(this.waitBytes() + extraBytes);
    if (refusal) throw refusal;
  }

  park(): void {
    if (this.parked || !this.onPark) return;
    this.parked = true;
    this.place?.park();
    this.onPark();
  }

  /** The handler has answered: whatever ends the call from here on is no cancellation. */
  settle(): void {
    this.onPark = undefined;
    this.#outcome = this.cancelled ? "cancelled" : "answered";
  }
}
