import type { JsonObject } from "@bufbuild/protobuf";
import { TOO_LARGE } from "../../core/large-numbers.js";
import { findLargeNumber } from "../../files/json-numbers.js";

export function parseInput(text: string): { input?: JsonObject; error?: string } {
  try {
    const value: unknown = JSON.parse(text.trim() || "{}");
    if (typeof value !== "object" || value === null || Array.isArray(value))
      return { error: "The input must be a JSON object." };
    const path = findLargeNumber(text);
    return path ? { error: `input${path} ${TOO_LARGE}, in quotes.` } : { input: value as JsonObject };
  } catch (error) {
    return { error: `The input is not JSON: ${(error as SyntaxError).message}` };
  }
}
