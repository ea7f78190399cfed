import { termsOf } from "./terms.js";

/** Products with tickets, builds, alerts and comments of their own, which GitHub's events would pass for. */
export const WELL_KNOWN: ReadonlySet<string> = new Set(
  termsOf(`airtable asana azure basecamp bitbucket bugzilla buildkite circleci clickup cloudflare confluence datadog discord
  dropbox figma forgejo freshdesk gerrit gitea gitlab gmail grafana heroku hubspot intercom jenkins jira linear netlify
  notion opsgenie pagerduty paypal redmine salesforce sentry servicenow shopify slack stripe teamcity travis trello
  twilio vercel youtrack zendesk`),
);

/**
 * The terms of the products that a phrase names: the well-known ones, and any name that stands before a subject, as in
 * "a Shortcut ticket". `known` holds every term of the event types, and `subjects` those of what they are about.
 */
export function productsIn(phrase: string, known: ReadonlySet<string>, subjects: ReadonlySet<string>): string[] {
  // The first word has its capital anyway.
  const pairs = phrase.matchAll(/(?<=\w\s+)(\p{Lu}[\p{L}\p{N}]*)(?=\s+((?:pull |merge )?\p{L}+))/gu);
  const names = [...pairs].flatMap(([, name = "", next = ""]) =>
    termsOf(next).some((term) => subjects.has(term)) ? termsOf(name).filter((term) => !known.has(term)) : [],
  );
  return [...termsOf(phrase).filter((term) => WELL_KNOWN.has(term)), ...names];
}
