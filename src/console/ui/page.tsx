import type { ComponentChildren, JSX } from "preact";

interface Titled {
  readonly title: string;
  /** One line on what it is for. */
  readonly lead?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Page({ title, lead, actions, children }: Titled): JSX.Element {
  return (
    <div class="page stack">
      <div class="heading">
        <div>
          <h1>{title}</h1>
          {lead && <p class="muted">{lead}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

/** With `flush`, the content reaches the edges, as a table should. */
export function Card({ title, lead, actions, flush, children }: Partial<Titled> & { flush?: boolean }): JSX.Element {
  return (
    <section class="card">
      {(title || actions) && (
        <div class="heading">
          {title && (
            <div>
              <h2>{title}</h2>
              {lead && <p class="muted">{lead}</p>}
            </div>
          )}
          {actions && <div class="row">{actions}</div>}
        </div>
      )}
      <div class={flush ? undefined : "padded stack"}>{children}</div>
    </section>
  );
}

export function Stats({
  stats,
}: {
  stats: readonly (readonly [label: string, value: number | undefined])[];
}): JSX.Element {
  return (
    <dl class="stats">
      {stats.map(([label, value]) => (
        <div key={label} class="card">
          <dt>{label}</dt>
          <dd>{value?.toLocaleString("en") ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Labelled values. Those that are empty are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ComponentChildren>> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(facts).map(
        ([label, value]) =>
          (value || value === 0) && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
