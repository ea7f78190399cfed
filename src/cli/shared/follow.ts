import { type CallOptions, ConnectError } from "@connectrpc/connect";
import { CaprouteError, TokenReplacedError } from "../../sdk/error.js";
import { type Resumption, resuming } from "../../sdk/resuming.js";
import type { Connection } from "./connection.js";
import { describeTransportError } from "./failure.js";
import { printWarnings } from "./output.js";

interface Following extends Pick<Resumption, "after" | "isEndless" | "signal"> {
  /** Is told of each failure, and for how long there has been no message. Throwing gives up. */
  onOutage(problem: string, forMs: number): void;
}

function problemOf({ cause, message, reason, code }: CaprouteError, baseUrl: string): string {
  if (cause === undefined) return `${message} (${reason})`;
  return describeTransportError(ConnectError.from(cause, code), baseUrl);
}

/** A stream that resumes by itself, with one warning for each outage. */
export async function* follow<Message extends { readonly cursor: string }>(
  { baseUrl, callTimeoutMs }: Connection,
  open: (after: string, options: CallOptions) => AsyncIterable<Message>,
  { onOutage, ...resumption }: Following,
): AsyncIterable<Message> {
  let failedAt: number | undefined;
  function onFailure(error: CaprouteError): void {
    if (error instanceof TokenReplacedError) return;
    const problem = problemOf(error, baseUrl);
    onOutage(problem, Date.now() - (failedAt ?? Date.now()));
    if (failedAt === undefined) printWarnings([`${problem}; trying again`]);
    failedAt ??= Date.now();
  }
  try {
    // The stream has no deadline, since silence is noticed.
    for await (const message of resuming((after, signal) => open(after, { signal, timeoutMs: 0 }), {
      ...resumption,
      timeoutMs: callTimeoutMs || Infinity,
      url: baseUrl,
      onFailure,
    })) {
      failedAt = undefined;
      yield message;
    }
  } catch (error) {
    throw error instanceof CaprouteError ? new Error(problemOf(error, baseUrl), { cause: error }) : error;
  }
}
