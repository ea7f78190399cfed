import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { useSession } from "../data/session.js";

/** A small button in a table's row, which a screen reader hears with its subject. */
export function RowButton({
  label,
  subject,
  busy,
  onClick,
}: {
  label: string;
  subject: string;
  /** Its write is under way. It keeps the focus, which a disabled button would lose. */
  busy?: boolean;
  onClick(): void;
}): JSX.Element {
  return (
    <button
      type="button"
      class="small"
      aria-label={`${label} ${subject}`}
      aria-disabled={busy}
      // By a double click's second half, Pause may have become Resume.
      onClick={(event) => busy || event.detail > 1 || onClick()}
    >
      {label}
    </button>
  );
}

/** A list's main button, which only an admin sees. */
export function AdminButton({ label, onClick }: { label: string; onClick(): void }): JSX.Element | null {
  return useSession().isAdmin ? (
    <button type="button" class="primary" onClick={onClick}>
      {label}
    </button>
  ) : null;
}

/** Text to take elsewhere. Browsers offer the clipboard only over HTTPS and on loopback. */
export function Copyable({ text }: { text: string }): JSX.Element {
  const [outcome, setOutcome] = useState("");
  const copy = (): Promise<void> =>
    navigator.clipboard.writeText(text).then(
      () => setOutcome("Copied."),
      () => setOutcome("The browser refused. Select the text and copy it."),
    );
  return (
    <>
      <pre>{text}</pre>
      {isSecureContext && (
        <div class="row">
          <button type="button" class="small" onClick={copy}>
            Copy
          </button>
          <span class="muted" role="status">
            {outcome}
          </span>
        </div>
      )}
    </>
  );
}
