import type { ComponentChildren, JSX } from "preact";
import { axisTop } from "../../ui/axis.js";

export interface Series {
  /** Each has its own texture, so that colour is not needed to tell them apart. */
  readonly fill: "solid" | "striped" | "hollow";
  readonly colour: "accent" | "bad" | "warn";
  readonly values: readonly number[];
}

export function Swatch({ fill, colour }: Omit<Series, "values">): JSX.Element {
  return <i class="overview-swatch" data-fill={fill} data-colour={colour} />;
}

interface Props {
  readonly title: string;
  /** What one bar shows. */
  readonly unit: string;
  /** Stacked, the first lowest. */
  readonly series: readonly Series[];
  /** When each bar starts, in words. */
  readonly times: readonly string[];
  /** The legend. */
  readonly children: ComponentChildren;
  /** The axis is round in multiples of this. */
  scaleOf?(peak: number): number;
  textOf(value: number): string;
}

export function Chart({ title, unit, series, times, scaleOf, textOf, children }: Props): JSX.Element {
  const heights = times.map((_, at) => series.reduce((sum, { values }) => sum + (values[at] ?? 0), 0));
  const peak = Math.max(0, ...heights);
  const scale = scaleOf?.(peak) ?? 1;
  const top = axisTop(peak / scale) * scale;
  const gist = peak > 0 ? `highest at ${times[heights.indexOf(peak)]}, with ${textOf(peak)}` : "none";
  return (
    <section class="card overview-chart" aria-label={title}>
      <div class="overview-caption">
        <h2>{title}</h2>
        <span class="muted">{unit}</span>
      </div>
      <div class="overview-plot" role="img" aria-label={`${unit}: ${gist}`}>
        <div class="overview-scale">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{value ? textOf(value) : 0}</span>
          ))}
        </div>
        <div class="overview-bars">
          {times.map((time, at) => (
            <div key={at} title={`${time}: ${textOf(heights[at] ?? 0)}`}>
              {series.map(
                ({ fill, colour, values }) =>
                  (values[at] ?? 0) > 0 && (
                    <i
                      key={fill}
                      data-fill={fill}
                      data-colour={colour}
                      style={{ height: `${(100 * (values[at] ?? 0)) / top}%` }}
                    />
                  ),
              )}
            </div>
          ))}
        </div>
        <div class="overview-times">
          <span>{times[0]}</span>
          <span>{times[times.length >> 1]}</span>
          <span>now</span>
        </div>
      </div>
      <ul class="overview-legend">{children}</ul>
    </section>
  );
}
