import type { ComponentChildren, JSX } from "preact";
import type { Problem } from "../data/api.js";
import type { Read } from "../data/use-read.js";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export function Notice({ tone = "info", children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function ProblemNotice({ problem }: { problem: Problem | undefined }): JSX.Element | null {
  return problem ? <Notice tone="bad">{problem.message}</Notice> : null;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

/** Shows a query's data, or that it is loading, or why there is none. Data outlasts a lost server. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Read<Data>;
  children(data: Data): ComponentChildren;
}): JSX.Element {
  const { data, problem, pending, reload } = query;
  if (problem && (data === undefined || !problem.lost))
    return (
      <div class="empty" role="alert">
        <strong>This could not be loaded</strong>
        <div class="muted">{problem.message}</div>
        <button type="button" onClick={reload}>
          Try again
        </button>
      </div>
    );
  if (data === undefined)
    return (
      <div class="skeleton" role="status" aria-label="Loading">
        <i />
        <i />
        <i />
      </div>
    );
  return (
    <div class="loaded" aria-busy={pending}>
      {children(data)}
    </div>
  );
}
