import type { Rejection } from "../../core/rejection.js";
import { type Holder, type Lane, SMALL_BYTES } from "./capacity.js";
import type { Work } from "./rotation.js";

/** A list of two-letter texts takes this many times its bytes once it is decoded. */
const DECODED_FACTOR = 8;

/** The namespace of calls whose own is not known yet. No real one has this name. */
export const UNKNOWN = "";

/** All that one call takes of a replica, from its headers until its handler has ended and its reply has left. */
export class Place {
  /** Set for a JWT with several namespaces: its token id in one, if it has a role there. */
  tokenIn: ((namespace: string) => string | undefined) | undefined;
  #holder: Holder;
  #users = 1;
  #size = 0;
  #requests = 0;
  #bytes = 0;
  #waitBytes = 0;
  #unread = 0;

  constructor(
    private readonly lane: Lane,
    holder: Holder,
    private readonly headerBytes: number,
  ) {
    this.#holder = holder;
  }

  /** Decodes in its holder's turn among the calls of its lane. */
  inTurn<Result>(work: Work<Result>): Result | Promise<Result> {
    return this.lane.decoding.run(this.#holder, work);
  }

  /** Counts the call, now against this holder, or returns why not. A refused call holds nothing. */
  enter(holder = this.#holder): Rejection | undefined {
    const { requests, unread } = this.lane;
    this.vacate();
    this.#holder = holder;
    const refusal = requests.refusal(holder, 1) ?? unread.refusal(holder, 0);
    if (refusal) return refusal;
    this.#requests = 1;
    requests.add(holder, 1);
    return this.growTo(this.#size);
  }

  /** Without a token of its own, a call counts against the namespace that it states. So does a JWT that has several. */
  assign(namespace: string): Rejection | undefined {
    const { namespace: present, token } = this.#holder;
    const hasToken = typeof token === "string" && token !== present;
    if (hasToken || namespace === present) return undefined;
    const counted = this.tokenIn ? this.tokenIn(namespace) : namespace;
    return counted === undefined ? undefined : this.enter({ namespace, token: counted });
  }

  /** Counts a request of this size, or returns why not. One that is within its own limit fits when it is alone. */
  growTo(size: number): Rejection | undefined {
    const { bytes } = this.lane;
    this.#size = Math.max(this.#size, size);
    const wanted = Math.min(this.headerBytes + size, bytes.bound.limit);
    if (wanted <= SMALL_BYTES || wanted <= this.#bytes) return undefined;
    const refusal = bytes.refusal(this.#holder, wanted - this.#bytes);
    if (refusal) {
      this.vacate();
      return refusal;
    }
    bytes.add(this.#holder, wanted - this.#bytes);
    this.#bytes = wanted;
    return undefined;
  }

  /** Counts the call as a wait, or returns why not. `callBytes` is the heap that its protocol takes for any call. */
  reserveWait(callBytes: number): Rejection | undefined {
    if (this.#waitBytes > 0) return undefined;
    const { waits, waitBytes } = this.lane;
    const wanted = Math.min(callBytes + this.headerBytes + DECODED_FACTOR * this.#size, waitBytes.bound.limit);
    const refusal = waits.refusal(this.#holder, 1) ?? waitBytes.refusal(this.#holder, wanted);
    if (refusal) return refusal;
    waits.add(this.#holder, 1);
    waitBytes.add(this.#holder, wanted);
    this.#waitBytes = wanted;
    return undefined;
  }

  /** Gives back what it holds as a request in flight. */
  park(): void {
    this.lane.requests.add(this.#holder, -this.#requests);
    this.lane.bytes.add(this.#holder, -this.#bytes);
    this.#requests = 0;
    this.#bytes = 0;
  }

  /** Why a reply of this size should not be sent, if it is one that can be asked for again. */
  refusalToSend(size: number): Rejection | undefined {
    const { unread } = this.lane;
    return size > SMALL_BYTES ? unread.refusal(this.#holder, Math.min(size, unread.bound.limit)) : undefined;
  }

  /** Counts the reply that is on its way, in place of any before it. */
  sending(size: number): void {
    const counted = size > SMALL_BYTES ? size : 0;
    this.lane.unread.add(this.#holder, counted - this.#unread);
    this.#unread = counted;
  }

  vacate(): void {
    this.park();
    this.sending(0);
    if (this.#waitBytes === 0) return;
    this.lane.waits.add(this.#holder, -1);
    this.lane.waitBytes.add(this.#holder, -this.#waitBytes);
    this.#waitBytes = 0;
  }

  /** Keeps the place until one more `release`, since a handler may go on after its caller has left. */
  retain(): void {
    this.#users++;
  }

  release(): void {
    if (--this.#users === 0) this.vacate();
  }
}
