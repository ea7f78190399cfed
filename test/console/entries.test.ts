import { expect, test } from "vitest";
import { entriesOf, lineOf, listIn, listText } from "../../src/console/data/entries.js";

test("commas and white space part entries, and an unclosed quote loses nothing", () => {
  expect(entriesOf(' job:a,job:b \t"job:c')).toEqual(["job:a", "job:b", '"job:c']);
});

test("any entry survives being shown in a field", () => {
  const entries = ["job:a", "action:send mail", "action:a,b", 'action:say "hi"', '"quoted"', "tool:c:\\a b\\"];
  expect(entriesOf(lineOf(entries))).toEqual(entries);
  expect(entriesOf(lineOf(entries, ", "))).toEqual(entries);
});

test("lines and commas part a list's entries, and an entry that holds a comma survives", () => {
  expect(listIn(" a, b\n\naction:send mail ,")).toEqual(["a", "b", "action:send mail"]);
  const entries = ["action:a,b", 'say "hi"', '"quoted"', "c:\\a, b\\"];
  expect(listIn(listText(entries))).toEqual(entries);
});
