import { boundedText } from "../../api/fields.js";
import type { NamedResource, Names } from "../../api/resource/declaration.js";
import { pageByText } from "../../api/resource/read.js";
import { EVERYONE } from "../../api/service.js";
import { checkClean } from "../../core/capability/clean.js";
import { normaliseName } from "../../core/capability/normalise.js";
import type { ExecutorRow } from "../../core/fleet/rows/policy.js";
import { executorNotFound } from "../../core/routing/route.js";
import { trimmed } from "../../core/words.js";
import { type Executor, ExecutorSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { credentialsOf } from "../../scheduling/agents/declaration.js";

function executorOf(executor: Executor, field: string): ExecutorRow {
  return {
    name: normaliseName(executor.name, `${field}.name`),
    remote: executor.remote,
    credentials: credentialsOf(executor.credentials, `${field}.credentials`),
    settingsUrl: boundedText(trimmed(executor.settingsUrl), `${field}.settings_url`, 2_048),
  };
}

function checkNewTexts(row: ExecutorRow, before: ExecutorRow | undefined, field: string): void {
  if (!before) checkClean(`${field}.`, { name: row.name });
  for (const credentials of row.credentials)
    checkClean(`${field}.`, { credentials }, (text) => before?.credentials.includes(text) === true);
}

function warningsOf({ remote, credentials, settingsUrl }: ExecutorRow): string[] {
  return [
    !remote &&
      credentials.length > 0 &&
      "it is not remote, so every agent suits it and its credentials count for nothing",
    settingsUrl !== "" &&
      !/^(https?:\/\/|[/#])/i.test(settingsUrl) &&
      "settings_url is no web address, and will not be shown as a link",
  ].filter((warning) => warning !== false);
}

export const executors: NamedResource<ExecutorRow, typeof ExecutorSchema> & Names<"executor"> = {
  kind: "executor",
  key: "name",
  schema: ExecutorSchema,
  home: { table: "executor" },
  fields: { name: "identity", remote: "shown", credentials: "shown", settingsUrl: "shown" },
  readers: EVERYONE,
  nameOf: (row) => row.name,
  maySee: () => true,
  notFound: executorNotFound,
  related: () => undefined,
  message: (row) => ({ ...row, credentials: [...row.credentials] }),
  page: (context, request, asker) =>
    pageByText(context, executors, request, asker, (row) => [row.name, ...row.credentials]),
  rowOf: executorOf,
  check: checkNewTexts,
  review: warningsOf,
};
