/** Something that every replica does from time to time, and that is safe for all to do at once. */
export interface Job {
  readonly name: string;
  readonly everyMs: number;
  /** One round. It yields after each short transaction, with the rows removed, and may be left at any yield. */
  run(): AsyncIterable<number>;
}
