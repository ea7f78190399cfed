/** What a figure must reach, and what it aims for. Less is better if the aim is the lower of the two. */
export interface Target {
  readonly must: number;
  readonly aim: number;
}

export function verdict(value: number, { must, aim }: Target, unit = ""): string {
  const side = aim < must ? "at most" : "at least";
  const judge = (bound: number): string =>
    `${side} ${bound}${unit}: ${(aim < must ? value <= bound : value >= bound) ? "met" : "MISSED"}`;
  return `must be ${judge(must)}; aim ${judge(aim)}`;
}
