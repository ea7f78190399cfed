type Values = Readonly<Record<string, unknown>>;

const PREFIX = "caproute.draft ";
const MOST_DRAFTS = 20;

/** An edit, and the version that it was made to. */
export interface Draft<V extends Values> {
  readonly etag: string;
  readonly base: V;
  readonly values: V;
  /** Lasts while the values stay the same, so that sending them again is a retry. */
  readonly requestId: string;
  /** Lasts through all its changes. */
  readonly id: string;
  /** It may have been saved, with the answer lost. */
  readonly wasSent?: boolean;
}

const keys = (): string[] => Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));

export function readDraft<V extends Values>(key: string): Draft<V> | undefined {
  return JSON.parse(sessionStorage.getItem(PREFIX + key) ?? "null") ?? undefined;
}

/** In the tab's storage, which outlasts a reload and a sign-in, and goes with the tab. */
export function keepDraft(key: string, draft: Draft<Values> | undefined): void {
  sessionStorage.removeItem(PREFIX + key);
  if (!draft) return;
  for (const other of keys().slice(MOST_DRAFTS - 1)) sessionStorage.removeItem(other);
  try {
    sessionStorage.setItem(PREFIX + key, JSON.stringify(draft));
  } catch {
    // The storage is full. The form works without it.
  }
}

export function forgetDrafts(): void {
  for (const key of keys()) sessionStorage.removeItem(key);
}
