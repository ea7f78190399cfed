import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { go, type Place } from "../../data/place.js";

/** The event of a search for what the address already holds. */
export const SEARCHED_AGAIN = "caproute:searched-again";

export function SearchBox({ place: { path, query } }: { place: Place }): JSX.Element {
  const searched = path[0] === "search" ? (query.get("q") ?? "") : "";
  const [typed, setTyped] = useState(searched);
  const box = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => setTyped(searched), [searched]);
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const isTyping = (event.target as Element).closest?.("input, textarea, select, dialog");
      if (event.key !== "/" || event.ctrlKey || event.metaKey || isTyping) return;
      event.preventDefault();
      box.current?.focus();
      box.current?.select();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);

  // An address is kept in the history, and is shared.
  const isSecret = typed.trim().startsWith("cpr_");
  function submit(event: Event): void {
    event.preventDefault();
    if (isSecret) return;
    if (searched !== "" && typed.trim() === searched) dispatchEvent(new Event(SEARCHED_AGAIN));
    else go(["search"], { q: typed.trim() });
  }
  return (
    <search class="find">
      <form onSubmit={submit}>
        <input
          ref={box}
          type="search"
          aria-label="Find anything"
          aria-keyshortcuts="/"
          placeholder="Find anything  /"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        {isSecret && (
          <p class="error" role="alert">
            That is a token's secret. Search by its id.
          </p>
        )}
      </form>
    </search>
  );
}
