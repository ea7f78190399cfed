import { Option } from "commander";
import { parseName } from "./arguments.js";

/** What a write expects to find. Without either, it replaces whatever is there. */
export interface Preconditions {
  readonly etag?: string;
  readonly createOnly?: boolean;
}

export function etagOption(): Option {
  return new Option("--etag <etag>", 'refuse if it has changed since "get" showed this etag')
    .argParser(parseName)
    .conflicts("createOnly");
}

export function createOnlyOption(): Option {
  return new Option("--create-only", "refuse to replace one of the same name");
}
