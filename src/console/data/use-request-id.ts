// crypto.randomUUID is missing on a page served over plain HTTP from another machine.
export function newRequestId(): string {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}
