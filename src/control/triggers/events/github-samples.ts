import type { JsonObject } from "@bufbuild/protobuf";

const TIME = "2024-01-01T00:00:00Z";

/** What an action implies, where the package's example, or the sibling's that stands in for one, says otherwise. */
const IMPLIED: Readonly<Record<string, readonly [part: string, values: JsonObject]>> = {
  "dependabot_alert.dismissed": [
    "alert",
    { state: "dismissed", dismissed_at: TIME, dismissed_reason: "tolerable_risk", fixed_at: null },
  ],
  "dependabot_alert.reintroduced": ["alert", { state: "open", fixed_at: null }],
  "dependabot_alert.reopened": ["alert", { state: "open", fixed_at: null }],
  "issues.closed": ["issue", { state: "closed", state_reason: "completed", closed_at: TIME }],
  "project.closed": ["project", { state: "closed" }],
  "release.unpublished": ["release", { draft: true }],
  "repository.archived": ["repository", { archived: true }],
  "repository_vulnerability_alert.resolve": ["alert", { state: "fixed" }],
  "workflow_run.completed": ["workflow_run", { status: "completed", conclusion: "success" }],
  "workflow_run.in_progress": ["workflow_run", { status: "in_progress", conclusion: null }],
};

/** An example of this event, made to agree with its action in the fields that people filter on. */
export function mended(event: string, example: JsonObject): JsonObject {
  const implied = IMPLIED[`${event}.${example.action}`];
  if (!implied) return example;
  const [part, values] = implied;
  return { ...example, [part]: { ...(example[part] as JsonObject), ...values } };
}
