/** Where something was written. */
export interface Place {
  readonly file: string;
  readonly line: number;
}

export function placeText(place: Place): string {
  return `${place.file}:${place.line}`;
}

/** An error about a place in a file, in the `file:line:` form that editors follow. */
export function faultAt(place: Place, problem: string): Error {
  return new Error(`${placeText(place)}: ${problem}`);
}
