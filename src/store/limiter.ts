/** Who wants a place. */
export interface Claim {
  /** Namespaces are served in rotation. */
  readonly namespace: string;
  /** Within a namespace, so are its tokens and jobs. */
  readonly party?: string | undefined;
  /** The call that waits for it. Its signal is read only if the claim has to queue. */
  readonly call?: { readonly cancelled: boolean; readonly signal: AbortSignal } | undefined;
}
