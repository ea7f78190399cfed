import { namespaceNotFound, Rejection } from "../../core/rejection.js";
import type { Break } from "../../store/watch-log/read.js";

const REMEDY = "list again, replace what you hold, and watch from the list's cursor";

export function rejectionFor(cause: Break, namespace: string): Rejection {
  if (cause === "no namespace") return namespaceNotFound(namespace);
  const field = { field: "after" };
  if (cause === "too old")
    return new Rejection(
      "CURSOR_TOO_OLD",
      `the changes after the cursor are no longer kept, which they are for an hour; ${REMEDY}`,
      field,
    );
  return new Rejection(
    "CURSOR_NOT_IN_HISTORY",
    `the cursor is not from this namespace's history: a restore or failover lost its commit, or it is another namespace's, or that of an earlier one of this name; ${REMEDY}`,
    field,
  );
}
