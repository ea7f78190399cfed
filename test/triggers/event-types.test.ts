import { readFileSync } from "node:fs";
import { createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-node";
import { afterAll, beforeAll, expect, test } from "vitest";
import { builtInEntries } from "../../src/control/triggers/events/built-in.js";
import { githubEventNames } from "../../src/control/triggers/events/catalog.js";
import { githubEntries } from "../../src/control/triggers/events/github.js";
import { entryOf, rank } from "../../src/control/triggers/events/ranking.js";
import { search } from "../../src/control/triggers/events/search.js";
import { atOnce } from "../../src/core/slices.js";
import { TriggerService } from "../../src/gen/caproute/v1/trigger_pb.js";
import { failureOf } from "../support/failure.js";
import { pagesOf } from "../support/fleet.js";
import { runCli } from "../support/process.js";
import { startTestServer, type TestServer } from "../support/server.js";

const phrasings: { events: Record<string, string>; fresh: Record<string, string>; unrelated: string[] } = JSON.parse(
  readFileSync(new URL("phrasings.json", import.meta.url), "utf8"),
);
const entries = [...(await githubEntries()).values()];
const builtIn = await builtInEntries();

function bestFor(phrase: string): string | undefined {
  const { kind, types } = atOnce(search([], builtIn, phrase));
  return kind === "best" ? types[0].name : undefined;
}

function shareRight(cases: Record<string, string>): number {
  return (
    Object.entries(cases).filter(([phrase, event]) => bestFor(phrase) === event).length / Object.keys(cases).length
  );
}

let server: TestServer;
beforeAll(async () => {
  server = await startTestServer();
});
afterAll(() => server.close());

const client = () => createClient(TriggerService, createConnectTransport({ baseUrl: server.url, httpVersion: "1.1" }));

test("the right event comes first for nine in ten everyday phrasings", () => {
  expect(shareRight(phrasings.events)).toBeGreaterThanOrEqual(0.9);
});

test("phrasings that it was not tuned on do no worse than documented", () => {
  expect(shareRight(phrasings.fresh)).toBeGreaterThanOrEqual(10 / 15);
});

test("nonsense and unrelated phrasings get no best event", () => {
  expect(phrasings.unrelated.filter(bestFor)).toEqual([]);
});

test.each([
  "a Jira ticket is created",
  "a Linear issue is created",
  "gitlab merge request opened",
  "a Shortcut ticket is created",
])("%s names another product, and gets only alternatives", (phrase) => {
  expect(atOnce(rank(entries, phrase))[0]).toMatchObject({ strong: false });
});

test("a product's own event type is the best for it, and a name that is no product's changes nothing", () => {
  const own = entryOf({ name: "jira.issue.created" }, ["jira.issue"], "created");
  expect(atOnce(rank<{ name: string }>([...entries, own], "a Jira ticket is created"))[0]).toMatchObject({
    item: own.item,
    strong: true,
  });
  for (const phrase of ["a GitHub issue is opened", "Alice opens an issue in Acme", "A New Issue Is Opened"])
    expect(bestFor(phrase), phrase).toBe("github.issues.opened");
});

const OWN = Object.entries({
  "stripe.invoice.paid": "An invoice is paid",
  "stripe.invoice.created": "Stripe event: an invoice is created",
  "stripe.charge.refunded": "",
  "stripe.payout": "Stripe sends money to the bank",
  "acme.order.shipped": "",
  "acme.order.cancelled": "",
  "subscription.renewed": "A Chargebee subscription renews",
  "plan.changed": "Chargebee plan",
  "email.send": "",
  "email.bounced": "",
  "pagerduty.incident.triggered": "",
  "pagerduty.incident.resolved": "",
  "jira.issue.created": "",
  "customer.created": "A new customer signs up",
}).map(([name, description]) => ({ name, description, provider: "STANDARD_WEBHOOKS" as const, builtIn: false }));
const find = (phrase: string) => atOnce(search(OWN, builtIn, phrase));

test.each([
  [/^stripe/, "stripe triggers; what can stripe send; Stripe; all Stripe events; stripe webhooks; stripe.*"],
  [
    /^stripe/,
    "anything new from stripe; which events does Stripe's API have?; stripe invoices; stripe dispute created",
  ],
  [/^(stripe|acme)/, "stripe and acme events"],
  [/^acme/, "acme; acme triggers; acme orders"],
  [/^(plan|subscription)/, "chargebee; what does Chargebee send"],
  [/^pagerduty/, "pagerduty triggers; a pagerduty trigger"],
  [/^jira/, "jira events"],
  [/^github/, "github; what can GitHub send; github webhooks; something changes on GitHub"],
  [/^(?!github)/, "standard webhooks events"],
])("the events %s, and no best one, answer: %s", (source, phrases) => {
  const names = [...OWN, ...builtIn.map(({ item }) => item)]
    .map(({ name }) => name)
    .filter((name) => source.test(name));
  for (const phrase of phrases.split("; ")) {
    const { kind, types } = find(phrase);
    expect([kind, types.map(({ name }) => name).sort()], phrase).toEqual(["source", names.sort()]);
  }
});

test("a vague phrase, or a source without event types, gets no best event", () => {
  const phrases = `something happens; anything; events; webhooks; updates; ???; something changes in the repo; anything new in my repo;
    news from the team; keep an eye on my project; issues; status; a new comment; run it; let me know about important things; slack triggers;
    monitor the repo; run daily; check for updates; security; alert me when something happens; keep me posted on status`;
  expect(phrases.split(/;\s+/).filter((phrase) => find(phrase).kind !== "unsure")).toEqual([]);
});

test.each([
  ["stripe invoice paid", "stripe.invoice.paid"],
  ["a stripe refund", "stripe.charge.refunded"],
  ["stripe payout", "stripe.payout"],
  ["email send", "email.send"],
  ["an incident is triggered", "pagerduty.incident.triggered"],
  ["a new customer", "customer.created"],
  ["a customer opens an issue", "github.issues.opened"],
  ["a GitHub issue is created", "github.issues.opened"],
  ["any new issue", "github.issues.opened"],
  ["issue events", "github.issues"],
  ["do something when a PR is merged", "github.pull_request.closed"],
  ["a webhook is deleted", "github.meta.deleted"],
])("%s still names one event", (phrase, name) => {
  const { kind, types } = find(phrase);
  expect([kind, types[0].name]).toEqual(["best", name]);
});

test("the RPC and the command list a source's events, and refuse a blank phrase", async () => {
  const { eventTypes } = await client().listEventTypes({ query: "what can github send", pageSize: 1_000 });
  expect(eventTypes).toHaveLength(entries.length);
  for (const query of [" ", "\u200b\n"])
    await expect(client().listEventTypes({ query })).rejects.toThrow("query is blank");
  const { code, stderr } = await runCli(["events", "search", "", "--server", server.url]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("is blank")]);
});

test.each([
  ["issues.closed", "/issue/state", "closed", true],
  ["dependabot_alert.reopened", "/alert/state", "open", true],
  ["repository.archived", "/repository/archived", "true", true],
  ["workflow_run.completed", "/workflow_run/status", "completed", false],
  ["issues.edited", "/issue/state", "open", false],
])("the sample of %s has %s = %s, and a dry run says if it is borrowed", async (name, pointer, value, borrowed) => {
  const subscription = { eventType: `github.${name}`, filter: { [pointer]: value } };
  expect(await client().dryRunSubscription({ subscription })).toMatchObject({
    matched: true,
    warnings: borrowed ? [expect.stringContaining("borrowed from github.")] : [],
  });
  expect((await client().dryRunSubscription({ subscription, payload: {} })).warnings.join()).not.toContain("borrowed");
});

test("each of GitHub's samples is an event of its own type", () => {
  for (const { item } of entries)
    expect(githubEventNames(item.name.split(".")[1] ?? "", item.sample)).toContain(item.name);
});

test("an operator's event type is found by its words until it is deleted", async () => {
  const eventType = { name: "Invoice.Paid", description: "A customer pays", samplePayload: { data: { "a/b": 1 } } };
  expect((await client().putEventType({ eventType })).eventType?.filterFields).toEqual(["/data/a~1b"]);
  const query = "a customer pays an invoice";
  expect((await client().listEventTypes({ query })).eventTypes[0]?.name).toBe("invoice.paid");
  await client().deleteEventType({ eventTypeName: "invoice.paid" });
  expect((await client().listEventTypes({ query })).eventTypes).toEqual([]);
});

test("matches come in pages, best first", async () => {
  const query = "a pull request is reviewed";
  const whole = await client().listEventTypes({ query, pageSize: 1_000 });
  const pages = await pagesOf((pageToken) => client().listEventTypes({ query, pageSize: 3, pageToken }));
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap(({ eventTypes }) => eventTypes)).toEqual(whole.eventTypes);
});

test("a built-in name cannot be taken, and a misspelt one gets the right one", async () => {
  expect((await failureOf(client().putEventType({ eventType: { name: "github.push" } }))).reason).toBe("NAME_TAKEN");
  expect((await failureOf(client().deleteEventType({ eventTypeName: "github.push" }))).reason).toBe("INVALID_FIELD");
  for (const name of ["github.", "github..a", "github.a."])
    await expect(client().putEventType({ eventType: { name } })).rejects.toThrow("write github.EVENT");
  const { message } = await failureOf(client().getEventType({ eventTypeName: "issue.opened" }));
  expect(message).toContain('did you mean "github.issues.opened"');
});
