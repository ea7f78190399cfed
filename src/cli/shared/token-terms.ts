// What the commands for tokens and bindings share.
import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import type { Command } from "commander";
import { type Binding, type Role, RoleSchema } from "../../gen/caproute/v1/token_pb.js";
import { collect, parseCount, parseDuration, parseEnum, parseInteger, parseName } from "./arguments.js";

export interface TermOptions {
  readonly role: Role;
  readonly principal?: string;
  readonly actAs?: string[];
  readonly maxPriority?: number;
  readonly maxLeases?: number;
  readonly share?: number;
  readonly expiresIn?: number;
  readonly description?: string;
  readonly builder?: boolean;
}

export function addTerms(command: Command, principalHelp: string): Command {
  return command
    .requiredOption("--role <role>", "admin, viewer, caller or agent", parseEnum(RoleSchema))
    .option("--principal <name>", principalHelp, parseName)
    .option("--act-as <pattern>", "other principals that a caller may state; repeatable, up to 256", collect)
    .option("--max-priority <number>", "the highest priority that it may ask for (default: any)", parseInteger)
    .option("--max-leases <count>", "how many live leases and waiters it may have (default: any number)", parseCount)
    .option(
      "--share <count>",
      "how many turns its caller gets in each round of the queue, from 1 to 1,000 (default: 1)",
      parseCount,
    )
    .option("--expires-in <duration>", "how long it lasts (default: for ever)", parseDuration)
    .option("--description <text>", "what it is for")
    .option("--builder", "for an agent: also give it the builder tools");
}

export function termsOf({ expiresIn, ...fields }: TermOptions) {
  return { expireTime: expiresIn === undefined ? undefined : timestampFromMs(Date.now() + expiresIn), ...fields };
}

export function limitsOf({
  maxPriority,
  maxLeases,
  share = 1,
}: Pick<Binding, "maxPriority" | "maxLeases" | "share">): string {
  const limits = Object.entries({ priority: maxPriority, leases: maxLeases, share: share > 1 ? share : undefined });
  return limits.flatMap(([name, most]) => (most === undefined ? [] : `${name} ${most}`)).join(", ");
}
