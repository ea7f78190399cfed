import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Tone } from "../../ui/loaded.js";
import { Icon } from "./summary.js";

const FIRST_SHOWN = 3;

export interface Item {
  readonly key: string;
  readonly subject: ComponentChildren;
  readonly figure?: ComponentChildren;
  readonly detail?: ComponentChildren;
}

interface Props {
  readonly title: string;
  /** Of the icon, while there are items. */
  readonly tone: Tone;
  readonly items: readonly Item[];
  /** What to say when there are none. */
  readonly calm: string;
  /** Why the items or their figures may not be all. */
  readonly cut?: string | false;
  /** The page that has them all. */
  readonly link?: readonly [label: string, href: string];
}

/** One kind of trouble. */
export function Panel({ title, tone, items, calm, cut, link }: Props): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <section class="card overview-panel" aria-label={title}>
      <div class="overview-title">
        <Icon tone={items.length > 0 ? tone : cut ? "plain" : "good"} />
        <h2>{title}</h2>
        {link && <a href={link[1]}>{link[0]}</a>}
      </div>
      {items.length === 0 ? (
        <p class="muted">{calm}</p>
      ) : (
        <ul>
          {items.slice(0, isOpen ? undefined : FIRST_SHOWN).map(({ key, subject, figure, detail }) => (
            <li key={key}>
              <div class="heading">
                <span>{subject}</span>
                <span class="row">{figure}</span>
              </div>
              {detail && <div class="muted">{detail}</div>}
            </li>
          ))}
        </ul>
      )}
      {items.length > FIRST_SHOWN && (
        <button type="button" class="small" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Show fewer" : `Show ${items.length - FIRST_SHOWN} more`}
        </button>
      )}
      {cut && <p class="muted">{cut}</p>}
    </section>
  );
}
