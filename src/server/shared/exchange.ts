import type { Exchange } from "../../api/endpoint.js";

/**
 * What the adapters' exchanges share. Both RPC libraries also signal "cancelled" at the normal end of a call, which
 * must not look like a caller that left before its grant.
 */
export abstract class CallExchange implements Exchange {
  #outcome: "open" | "answered" | "cancelled" = "open";
  #controller: AbortController | undefined;
  parked = false;
  /** Set by the pipeline while the call holds a place. */
  onPark: (() => void) | undefined;

  abstract header(name: string): string | undefined;
  protected abstract hasEnded(): boolean;
  protected abstract onEnd(listener: () => void): void;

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

  park(): void {
    if (this.parked || !this.onPark) return;
    this.parked = true;
    this.onPark();
  }

  /** The handler has answered: whatever ends the call from here on is no cancellation. */
  settle(): void {
    this.onPark = undefined;
    this.#outcome = this.cancelled ? "cancelled" : "answered";
  }
}
