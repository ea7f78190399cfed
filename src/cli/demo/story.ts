// What happens in the demo. The causes follow a script; what the router makes of them is read from the server.
import { setTimeout as sleep } from "node:timers/promises";
import { type CaprouteClient, ChangeAction } from "../../sdk/client.js";
import { messageOf } from "../shared/failure.js";
import { printLines } from "../shared/output.js";
import { clockText } from "../shared/time.js";
import { CANARY, type Desk, FRAGILE, QUOTA, TERMS } from "./desk.js";

/** The seconds of a round. The instance is mended before its trial, which comes 30 s after its ejection. */
const AT = { breaks: 0, rush: 3, emptyTicket: 12, mended: 20, canary: 50, end: 90 };
const RUSH_TICKETS = 40;
/** A task or two may wait for a moment at the edge of the quota's window, which is not worth a line. */
const LEAST_QUEUE = 3;

const TENANTS = ["tenant:acme", "tenant:globex", "tenant:initech"];
const TITLES = ["Crash on save", "How do I export a report?", "The login page is slow", "Where are my invoices?"];

function say(line: string): void {
  printLines(`${clockText(Date.now())}  ${line}`);
}

function anyOf(choices: readonly string[]): string {
  return choices[Math.floor(Math.random() * choices.length)] ?? "";
}

async function narrateEjections(client: CaprouteClient, signal: AbortSignal): Promise<void> {
  const agents = new Map<string, string>();
  for await (const { name, action, resource } of client.watch({ kinds: ["ejection"], signal })) {
    if (action === ChangeAction.CREATED && resource.case === "ejection") {
      agents.set(name, resource.value.agent);
      say(`${resource.value.agent} is ejected: ${resource.value.evidence}.`);
    } else if (action === ChangeAction.DELETED) {
      say(`${agents.get(name) ?? name} is back, and gets work again.`);
      agents.delete(name);
    }
  }
}

/** Answers with what to call once a second. */
function quotaNarrator(client: CaprouteClient, signal: AbortSignal): () => Promise<void> {
  let isFull = false;
  return async () => {
    const { totalSize } = await client.routing.listWaiters({ quotaName: QUOTA, pageSize: 1 }, { signal });
    if (isFull ? totalSize > 0 : totalSize < LEAST_QUEUE) return;
    isFull = !isFull;
    say(isFull ? `The quota ${QUOTA} is full, so replies wait their turn.` : `The quota ${QUOTA} has room again.`);
  };
}

function playSecond(second: number, desk: Desk): void {
  desk.isBroken = second >= AT.breaks && second < AT.mended;
  if (second === AT.breaks) say(`${FRAGILE} breaks. Each search that it fails is tried again elsewhere.`);
  if (second === AT.rush) say(`A rush of ${RUSH_TICKETS} tickets arrives.`);
  if (second === AT.mended) say(`${FRAGILE} is mended. A trial task will show that to the router.`);
  const { all, canary } = desk.replies;
  if (second === AT.canary)
    say(`The canary, ${CANARY}, has written ${canary} of ${all} replies. Its share is a tenth.`);
}

/** Their titles. The empty one fails, so that the console has a failed task to show. */
function ticketsAt(second: number): string[] {
  if (second === AT.emptyTicket) return [""];
  // The first tickets fill the console, and give the broken instance enough to fail at.
  const length = second < AT.rush ? 3 : second === AT.rush ? RUSH_TICKETS : 1;
  return Array.from({ length }, () => anyOf(TITLES));
}

/** Plays round after round, until the signal aborts. */
export async function playStory(client: CaprouteClient, desk: Desk, signal: AbortSignal): Promise<void> {
  let lastTrouble = "";
  // The visitor may change anything, and a rule of theirs may refuse the tickets.
  function report(error: unknown): void {
    if (signal.aborted || messageOf(error) === lastTrouble) return;
    lastTrouble = messageOf(error);
    say(`A call of the demo failed: ${lastTrouble}`);
  }
  const send = (title: string): Promise<unknown> =>
    client.dispatch("action:triage", { title }, { ...TERMS, principal: anyOf(TENANTS), signal });
  const narrateQuota = quotaNarrator(client, signal);
  const watching = narrateEjections(client, signal).catch(report);
  for (let second = 0; !signal.aborted; second = (second + 1) % AT.end) {
    playSecond(second, desk);
    const steps = [sleep(1_000, 0, { signal }), narrateQuota(), ...ticketsAt(second).map(send)];
    await Promise.all(steps.map((step) => step.catch(report)));
  }
  await watching;
}
