import type { JsonObject } from "@bufbuild/protobuf";

export function parseInput(text: string): { input?: JsonObject; error?: string } {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}");
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return { input: value as JsonObject };
    return { error: "The input must be a JSON object." };
  } catch (error) {
    return { error: `The input is not JSON: ${(error as SyntaxError).message}` };
  }
}
