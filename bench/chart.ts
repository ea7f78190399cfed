import { whole } from "./report.js";

export interface Bar {
  readonly name: string;
  readonly value: number;
  readonly highlighted: boolean;
}

const WIDTH = 720;
const BARS_LEFT = 250;
const LONGEST_BAR = 390;
const TOP = 48;
const ROW = 30;

const escaped = (text: string): string => text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Horizontal bars as SVG. It brings its own background, since an image cannot know the page's. */
export function barChart(title: string, bars: readonly Bar[]): string {
  const height = TOP + bars.length * ROW + 10;
  const greatest = Math.max(1, ...bars.map(({ value }) => value));
  const rows = bars.flatMap(({ name, value, highlighted }, index) => {
    const y = TOP + index * ROW;
    const length = Math.round((value / greatest) * LONGEST_BAR);
    return [
      `<text x="${BARS_LEFT - 10}" y="${y + 15}" text-anchor="end">${escaped(name)}</text>`,
      `<rect x="${BARS_LEFT}" y="${y}" width="${length}" height="20" rx="2" fill="${highlighted ? "#2f6fdb" : "#8c959f"}"/>`,
      `<text x="${BARS_LEFT + length + 8}" y="${y + 15}">${whole(value)}</text>`,
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#1f2328">`,
    `<title>${escaped(title)}</title>`,
    `<rect width="${WIDTH}" height="${height}" rx="6" fill="#f6f8fa"/>`,
    `<text x="16" y="28" font-size="15" font-weight="600">${escaped(title)}</text>`,
    ...rows,
    "</svg>\n",
  ].join("\n");
}
