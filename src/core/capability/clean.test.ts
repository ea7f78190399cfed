import { expect, test } from "vitest";
import { flawIn, flawInDenial } from "./clean.js";

test.each([
  ["“guest:*”", "“ (U+201C)"],
  ['"guest:*"', '" (U+0022)'],
  ["action:'auto-tag'", "' (U+0027)"],
  ["guest:*’", "’ (U+2019)"],
  ["`tool:x`", "` (U+0060)"],
  ["«tool:x»", "U+00AB"],
  ["['tool:x']", "U+0027"],
  ["tool:x'", "U+0027"],
  ["tool:github/delete_\u200b*", '"tool:github/delete_<U+200B>*" holds a zero-width space (U+200B)'],
  ["tool:de\u00adlete", "a soft hyphen"],
  ["action:send\u00a0mail", "a no-break space"],
  ["tool:de\u200clete", "a zero-width non-joiner"],
  ["action:نامه\u200c", "a zero-width non-joiner"],
  ["action:نامه\u200c\u200cها", "a zero-width non-joiner"],
  ["tool:\u202ex", "<U+202E>"],
  ["tool:x\u{e0041}", "U+E0041"],
  ["tool:\u3164", "an invisible character (U+3164)"],
])("%j is flawed, and the character is named", (text, named) => {
  expect(flawIn(text)).toContain(named);
});

test.each([
  "user:o'brien",
  "action:what’s new",
  "action:students' list",
  'action:say "hi"',
  "tool:字/é😀",
  "action:نامه\u200cها",
  "action:ශ්\u200dරී",
  "action:send mail",
  "*",
])("%j is clean", (text) => expect(flawIn(text)).toBeUndefined());

test.each(["guest:*, temp:*", "guest:* temp:*", "tool:a;tool:b", "tool:a；tool:b", "tool:a،tool:b"])(
  "the denial %j looks like two",
  (text) => {
    expect(flawInDenial(text)).toContain("two entries");
  },
);
