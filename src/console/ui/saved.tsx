import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Notice } from "./loaded.js";

interface Warned {
  readonly warnings: readonly string[];
}

export interface EditorProps {
  onSaved(response: Warned): void;
  onClose(): void;
}

/** Reloads a list after a write, and gives a notice of what the server warned of. */
export function useSaved(reload: () => void): [notice: JSX.Element | false, onSaved: EditorProps["onSaved"]] {
  const [warnings, setWarnings] = useState<readonly string[]>([]);
  const notice = warnings.length > 0 && (
    <Notice tone="warn">
      <strong>Saved, but take a look:</strong>
      {warnings.map((warning) => (
        <p key={warning}>{warning}</p>
      ))}
    </Notice>
  );
  return [
    notice,
    (response) => {
      setWarnings(response.warnings);
      reload();
    },
  ];
}
