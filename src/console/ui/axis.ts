/** The top of an axis: the least round number that holds `peak` and has a whole half. */
export function axisTop(peak: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(peak, 1)));
  return ([2, 4, 6, 8].find((step) => step * magnitude >= peak) ?? 10) * magnitude;
}
