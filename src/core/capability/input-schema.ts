/** Whether a JSON Schema's `type` lets an object through, as every task's input is. */
export function takesObjects({ type = "object" }: { readonly type?: unknown }): boolean {
  return [type].flat().includes("object");
}
