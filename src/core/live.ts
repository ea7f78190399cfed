/** A setting that may change while the server runs. */
export interface Live<Value> {
  readonly current: Value;
  /** Unset if it never changes. */
  readonly onChange?: ((listener: () => void) => void) | undefined;
}
