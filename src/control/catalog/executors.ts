import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Context } from "../../api/context.js";
import { boundedText, required } from "../../api/fields.js";
import { pagerOf } from "../../api/paging.js";
import { checkDistinct, type SectionReader } from "../../api/section.js";
import { ADMINS, EVERYONE, type Handlers } from "../../api/service.js";
import { checkClean } from "../../core/capability/clean.js";
import { normaliseName } from "../../core/capability/normalise.js";
import { differenceOf } from "../../core/fleet/difference.js";
import type { Draft } from "../../core/fleet/draft.js";
import type { ExecutorRow } from "../../core/fleet/rows.js";
import { executorNotFound } from "../../core/routing/route.js";
import type { CatalogService, Executor, ExecutorSchema } from "../../gen/caproute/v1/catalog_pb.js";
import { credentialsOf } from "../../scheduling/agents/declaration.js";

function executorOf(executor: Executor, field: string): ExecutorRow {
  return {
    name: normaliseName(executor.name, `${field}.name`),
    remote: executor.remote,
    credentials: credentialsOf(executor.credentials, `${field}.credentials`),
    settingsUrl: boundedText(executor.settingsUrl.trim(), `${field}.settings_url`, 2_048),
  };
}

function putExecutor(draft: Draft, row: ExecutorRow, field: string): void {
  const before = draft.fleet.get("executor", row.name);
  if (!before) checkClean(`${field}.`, { name: row.name });
  for (const credentials of row.credentials)
    checkClean(`${field}.`, { credentials }, (text) => before?.credentials.includes(text) === true);
  draft.put("executor", row);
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

function executorMessage(row: ExecutorRow): MessageInitShape<typeof ExecutorSchema> {
  return { ...row, credentials: [...row.credentials] };
}

export const executorSection: SectionReader = ({ executors }) => {
  const rows = executors.map((executor, at) => executorOf(executor, `executors[${at}]`));
  checkDistinct(
    rows.map(({ name }) => name),
    "executors",
  );
  return () =>
    ({ draft }) =>
      rows.map((row, at) => {
        const difference = differenceOf(draft.fleet.get("executor", row.name), row, [
          "remote",
          "credentials",
          "settingsUrl",
        ]);
        if (difference.action !== "UNCHANGED") putExecutor(draft, row, `executors[${at}]`);
        const warnings = warningsOf(row).map((warning) => `executors[${at}] (${row.name}): ${warning}`);
        return { kind: "executor", name: row.name, ...difference, warnings };
      });
};

export function executorHandlers({ engine }: Context) {
  return {
    putExecutor: {
      roles: ADMINS,
      async handle(request, { namespace, caller }) {
        const row = executorOf(required(request.executor, "executor"), "executor");
        await engine.submit(namespace, {
          actor: caller.principal,
          run: ({ draft }) => putExecutor(draft, row, "executor"),
        });
        return { executor: executorMessage(row), warnings: warningsOf(row) };
      },
    },
    deleteExecutor: {
      roles: ADMINS,
      handle(request, { namespace, caller }) {
        const name = normaliseName(request.executorName, "executor_name");
        return engine.submit(namespace, {
          actor: caller.principal,
          run({ draft }) {
            if (!draft.fleet.get("executor", name)) throw executorNotFound(name, "executor_name");
            draft.remove("executor", name);
            return {};
          },
        });
      },
    },
    listExecutors: {
      roles: EVERYONE,
      handle(request, { namespace }) {
        const pager = pagerOf(request, "executors");
        return engine.read(namespace, (fleet) => {
          const { items, nextPageToken } = pager.pick(fleet.rows("executor"), (row) => row.name);
          return { executors: items.map(executorMessage), nextPageToken };
        });
      },
    },
  } satisfies Partial<Handlers<typeof CatalogService>>;
}
