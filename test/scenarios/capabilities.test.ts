import { expect } from "vitest";
import { Outcome } from "../../src/gen/caproute/v1/routing_pb.js";
import { UNROUTABLE } from "../support/fleet.js";
import { expectInvalid, numbered, scenario } from "./scenario.js";

const PATTERNS: { pattern: string; matches: string[]; misses: string[] }[] = [
  { pattern: "*", matches: ["job:a", "tool:a/b.c:d", ".", "no-flow"], misses: [] },
  { pattern: "job:*", matches: ["job:", "job:a/b", "job:.x", "job:a/../b"], misses: ["jobs:a", "xjob:a", "job"] },
  { pattern: "job:sync", matches: ["job:sync", " JOB:Sync\t"], misses: ["job:syn", "job:syncs", "my-job:sync"] },
  { pattern: "job:sync-*-eu", matches: ["job:sync--eu", "job:sync-a/b-eu"], misses: ["job:sync-eu", "job:sync--eu2"] },
  { pattern: "*:audit", matches: ["report:audit", "tool:a:audit", ":audit"], misses: ["report:audits"] },
  { pattern: "tool:**", matches: ["tool:", "tool:a/b/c"], misses: ["job:a"] },
  { pattern: "tool:a/**/b", matches: ["tool:a//b", "tool:a/./b"], misses: ["tool:a/b"] },
  { pattern: "tool:*x*y*x", matches: ["tool:xyx", "tool:1x2y3x4x"], misses: ["tool:xy", "tool:yxx", "tool:xyxy"] },
  { pattern: "tool:ab*ba", matches: ["tool:abba"], misses: ["tool:aba"] },
  { pattern: "tool:*x?", matches: ["tool:x?"], misses: ["tool:xy", "tool:x"] },
  { pattern: "tool:*[0-9]", matches: ["tool:v[0-9]"], misses: ["tool:v1"] },
  { pattern: "tool:*{x,y}", matches: ["tool:{x,y}"], misses: ["tool:x"] },
  { pattern: "tool:*+(x|y)$", matches: ["tool:+(x|y)$"], misses: ["tool:x"] },
  { pattern: "!tool:*x", matches: ["!tool:x"], misses: ["tool:x", "job:y"] },
  { pattern: "tool:*a.b_c%", matches: ["tool:a.b_c%"], misses: ["tool:a-b_c%", "tool:a.b-c%", "tool:a.b_cd"] },
  { pattern: "tool:\\*x", matches: ["tool:\\x", "tool:\\abx"], misses: ["tool:x", "tool:/x"] },
  { pattern: "tool:*\ue02f", matches: ["tool:a\ue02f"], misses: ["tool:a/"] },
  { pattern: "skill:*🙂", matches: ["skill:🙂", "skill:a\u2028b🙂"], misses: ["skill:🙃"] },
  { pattern: "\tSKILL:U\u0308BER-*\r\n", matches: ["skill:\u00fcber-x", "Skill:\u00dcber-"], misses: ["skill:uber-x"] },
];

scenario.for(PATTERNS)("$pattern matches whole strings, with only * special", async (example, { fleet }) => {
  await fleet.put("solo", [example.pattern]);
  const granted: string[] = [];
  for (const requirement of [...example.matches, ...example.misses]) {
    if ((await fleet.explain(requirement)).outcome === Outcome.GRANTED) granted.push(requirement);
  }
  expect(granted).toEqual(example.matches);
});

scenario("a pattern that would make a regular expression backtrack is answered", async ({ fleet }) => {
  await fleet.put("solo", [`job:${"*z".repeat(100)}*!`, "job:*z*z*z*z*z*?"]);
  const subject = `job:${"z".repeat(250)}`;
  expect(await fleet.lease(subject)).toMatchObject(UNROUTABLE);
  expect(await fleet.explain(subject)).toMatchObject(UNROUTABLE);
  expect((await fleet.lease(`${subject}!`)).selectedAgent).toBe("solo");
});

scenario("patterns and requirements are normalised, and duplicates are dropped", async ({ fleet }) => {
  const { agent } = await fleet.put("solo", ["tool:b", " TOOL:B ", "job:e\u0301", "job:\u00c9", "action:a"]);
  expect(agent?.capabilities).toEqual(["action:a", "job:\u00e9", "tool:b"]);
  const { route, matchedCapabilities } = await fleet.explain(["Tool:B", "action:a", "tool:b "]);
  expect(route?.requiredCapabilities).toEqual(["tool:b", "action:a"]);
  expect(matchedCapabilities).toEqual(["tool:b", "action:a"]);
});

const REFUSED = ["", " \t ", "job:a\nb", "job:a\u0000b", "job:a\u007fb", "job:a\u0085b", "job:".padEnd(256, "x")];

scenario.for(REFUSED)("%j is neither a pattern nor a requirement", async (text, { fleet }) => {
  await expectInvalid(fleet.put("solo", ["job:fine", text]), "capabilities[1]");
  await expectInvalid(fleet.lease(["job:fine", text]), "required_capabilities[1]");
  await expectInvalid(fleet.explain(text), "required_capabilities[0]");
  expect((await fleet.agents.listAgents({})).agents).toEqual([]);
});

scenario("the 255 are characters, not bytes or UTF-16 units", async ({ fleet }) => {
  const longest = `job:${"🙂".repeat(251)}`;
  await fleet.put("solo", [longest]);
  expect((await fleet.lease(longest)).matchedCapabilities).toEqual([longest]);
  await expectInvalid(fleet.lease(`${longest}x`), "255");
});

scenario("work states 1 to 32 requirements, with no *", async ({ fleet }) => {
  await fleet.put("solo", ["*"]);
  await expectInvalid(fleet.lease([]), "required_capabilities");
  await expectInvalid(fleet.lease(numbered("job:", 33)), "required_capabilities", "32");
  await expectInvalid(fleet.lease("job:sync-*"), "required_capabilities", "job:sync-*");
  await expectInvalid(fleet.lease("*"), "required_capabilities");
  expect((await fleet.lease(numbered("job:", 32))).matchedCapabilities).toHaveLength(32);
});

const ODD = ["sync", "job:", ":sync", "jbo:sync", "job:a b", "job:a,b", "job:a?", "job:[a]", "job:{a}"];

scenario.for(ODD)("the odd pattern %j is kept, with a warning that names it", async (pattern, { fleet }) => {
  const { agent, warnings } = await fleet.put("solo", [pattern, "tool:fine"]);
  expect(agent?.capabilities).toContain(pattern);
  expect(warnings).not.toEqual([]);
  for (const warning of warnings) expect(warning).toContain(pattern);
});

scenario("ordinary patterns of every flow raise no warning", async ({ fleet }) => {
  const patterns = ["*", "action:*", "report:weekly-*", "job:a.b", "tool:git/push_files", " SKILL:Plan "];
  expect((await fleet.put("solo", patterns)).warnings).toEqual([]);
});

scenario("a changed pattern set counts from the next call, for that agent alone", async ({ fleet }) => {
  await fleet.put("one", ["job:a*"]);
  await fleet.put("two", ["job:a*"]);
  expect(await fleet.lease("job:b")).toMatchObject(UNROUTABLE);
  expect((await fleet.explain("job:a")).selectedAgent).toBe("one");
  await fleet.put("one", ["job:b*"]);
  expect((await fleet.lease("job:a")).selectedAgent).toBe("two");
  expect((await fleet.lease("job:b")).selectedAgent).toBe("one");
  await fleet.put("two", []);
  expect(await fleet.lease("job:a")).toMatchObject(UNROUTABLE);
});
