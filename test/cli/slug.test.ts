import { expect, test } from "vitest";
import { slugOf } from "../../src/core/slug.js";

test.each([
  ["Daily Sales", "daily-sales"],
  ["  Café -- Résumé!  ", "cafe-resume"],
  ["Q3 P&L (v2.0)", "q3-pl-v20"],
  ["snake_case\tname", "snakecase-name"],
  ["Straße Łódź İzmir", "strasse-lodz-izmir"],
  ["Þórður's ﬁle", "thordurs-file"],
  ["Ｑ３\u3000ｓａｌｅｓ－ＥＵ", "q3-sales-eu"],
  ["Acme™ ½ m² d´or", "acme-m-dor"],
  ["日本語 *", undefined],
])("the slug of %j is %j", (name, slug) => {
  expect(slugOf(name)).toBe(slug);
});

test("a taken slug gets the first free number", () => {
  expect(slugOf("Sales", (slug) => ["sales", "sales-2"].includes(slug))).toBe("sales-3");
});
