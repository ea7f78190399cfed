import type { ComponentChildren, JSX } from "preact";
import "./chart.css";

export interface Look {
  /** Each series has its own texture, so that colour is not needed to tell them apart. */
  readonly fill: "solid" | "striped" | "hollow";
  readonly colour: "accent" | "good" | "bad" | "warn" | "plain";
}

export interface Series extends Look {
  readonly values: readonly number[];
}

/** A bar, or a part of one. */
export function Fill({ fill, colour, style }: Look & { style: Record<string, string> }): JSX.Element {
  return <i data-fill={fill} data-colour={colour} style={style} />;
}

export function Swatch({ fill, colour }: Look): JSX.Element {
  return <i class="swatch" data-fill={fill} data-colour={colour} />;
}

/** The time of a bar of this length: with the weekday if the bars span a day, and the seconds if they are short. */
export function clockFor(lengthMs: number): (time: number) => string {
  return new Intl.DateTimeFormat(undefined, {
    weekday: lengthMs >= 1_800_000 ? "short" : undefined,
    hour: "2-digit",
    minute: "2-digit",
    second: lengthMs < 60_000 ? "2-digit" : undefined,
    hourCycle: "h23",
  }).format;
}

/** The top of an axis: the least round number that holds `peak` and has a whole half. */
function axisTop(peak: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
  return ([2, 4, 6, 8].find((step) => step * magnitude >= peak) ?? 10) * magnitude;
}

const compact = new Intl.NumberFormat("en", { notation: "compact" }).format;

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
  textOf?(value: number): string;
}

export function Chart({ title, unit, series, times, scaleOf, textOf = compact, children }: Props): JSX.Element {
  const heights = times.map((_, at) => series.reduce((sum, { values }) => sum + (values[at] ?? 0), 0));
  const peak = Math.max(0, ...heights);
  const scale = scaleOf?.(peak) ?? 1;
  const top = axisTop(peak / scale) * scale;
  const gist = peak > 0 ? `highest at ${times[heights.indexOf(peak)]}, with ${textOf(peak)}` : "none";
  return (
    <section class="card chart" aria-label={title}>
      <div class="chart-caption">
        <h2>{title}</h2>
        <span class="muted">{unit}</span>
      </div>
      <div class="chart-plot" role="img" aria-label={`${unit}: ${gist}`}>
        <div class="chart-scale">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{value ? textOf(value) : 0}</span>
          ))}
        </div>
        <div class="chart-bars">
          {times.map((time, at) => (
            <div key={at} title={`${time}: ${textOf(heights[at] ?? 0)}`}>
              {series.map(
                ({ fill, colour, values }) =>
                  (values[at] ?? 0) > 0 && (
                    <Fill
                      key={fill}
                      fill={fill}
                      colour={colour}
                      style={{ height: `${(100 * (values[at] ?? 0)) / top}%` }}
                    />
                  ),
              )}
            </div>
          ))}
        </div>
        <div class="chart-times">
          <span>{times[0]}</span>
          <span>{times[times.length >> 1]}</span>
          <span>now</span>
        </div>
      </div>
      <ul class="chart-legend">{children}</ul>
    </section>
  );
}
