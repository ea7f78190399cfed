import { useRef, useState } from "preact/hooks";
import { type Draft, keepDraft, readDraft } from "../../data/drafts.js";
import { newRequestId } from "../../data/use-request-id.js";
import { merge, same, type Values } from "./merge.js";

/** The version that an edit would now be made to. */
interface Version<V extends Values> {
  /** Empty for a new one. */
  readonly etag: string;
  readonly values: V;
  readonly isGone: boolean;
}

export interface Drafting<V extends Values> {
  readonly draft: Draft<V>;
  /** It was begun on an earlier visit, and not touched since. */
  readonly isRestored: boolean;
  readonly inConflict: boolean;
  /** A secret has been typed. */
  readonly hasSecret: boolean;
  /** What it is an edit of has been deleted. */
  readonly isOrphan: boolean;
  set(some: Partial<V>): void;
  markSent(): void;
  /** Makes these values an edit of the present version. */
  rebase(values: V): void;
  discard(): void;
}

/** A form's values, which follow the present version until they are edited, and are then kept under `key`. */
export function useDraft<V extends Values>(key: string, present: Version<V>, secrets: readonly string[]): Drafting<V> {
  const [restored] = useState(() => readDraft<V>(key));
  const [edit, setEdit] = useState(restored);
  const [id, setId] = useState(newRequestId);
  const { etag, values: theirs, isGone } = present;
  const untouched: Draft<V> = { id, requestId: id, etag, base: theirs, values: theirs };
  const lastSeen = useRef(untouched);
  if (!isGone) lastSeen.current = untouched;

  let draft = edit ?? lastSeen.current;
  const hasSecret = secrets.some((secret) => draft.values[secret] !== draft.base[secret]);
  // A change to no field of the form, or to just what was typed, is no conflict. But no field shows a new secret.
  const differs = hasSecret || (!same(draft.base, theirs) && !same(draft.values, theirs));
  const inConflict = !isGone && draft.etag !== etag && differs;
  if (!inConflict && !isGone)
    draft = { ...draft, etag, base: theirs, values: merge(draft.base, draft.values, theirs).merged };
  // Several changes can come before the next render.
  const latest = useRef(draft);
  latest.current = draft;

  function change(some: Partial<Draft<V>>): void {
    const next = { ...latest.current, ...some };
    const kept = isGone || next.wasSent || !same(next.base, next.values) ? next : undefined;
    const hidden = Object.fromEntries(secrets.map((secret) => [secret, next.base[secret]]));
    keepDraft(key, kept && { ...kept, values: { ...kept.values, ...hidden } });
    latest.current = next;
    setEdit(kept);
  }
  return {
    draft,
    isRestored: edit !== undefined && edit === restored && !same(draft.values, theirs),
    inConflict,
    hasSecret,
    isOrphan: isGone && draft.etag !== "",
    set: (some) => change({ values: { ...latest.current.values, ...some }, requestId: newRequestId() }),
    markSent: () => change({ wasSent: true }),
    rebase: (values) => change({ etag, base: theirs, values, wasSent: false }),
    discard() {
      keepDraft(key, undefined);
      setEdit(undefined);
      setId(newRequestId());
    },
  };
}
