import { expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { freshNamespace } from "../support/clients.js";
import { eventually } from "../support/waits.js";
import { expectPresentable, hasBrowser, loseAnswers, press, useConsole } from "./browser.js";

const MARKUP = "<b>Backup</b>";
const site = useConsole();

test.runIf(hasBrowser)("gaps stand out, a lost answer is no taken slug, and two edits are merged", async () => {
  const { admin, catalog, namespace } = await freshNamespace(site.server);
  await admin.applyFleet({
    agents: [
      { name: "writer", capabilities: ["report:*"], acceptsTasks: true },
      { name: "analyst", capabilities: ["report:daily-digest"], acceptsTasks: true },
    ],
    workloads: [
      { flow: Flow.REPORT, name: "Daily digest" },
      { flow: Flow.JOB, name: MARKUP, slug: "backup", description: "<i>Nightly</i>" },
    ],
  });
  const page = await site.open("workloads", { width: 1280, namespace });
  const row = (hasText: string) => page.getByRole("row").filter({ hasText });
  const [name, slug] = [page.getByLabel("Name", { exact: true }), page.getByLabel("Slug")];
  expect(await row(MARKUP).innerText()).toMatch(/<i>Nightly<\/i>.*nobody/s);

  await press(page, "New workload");
  await name.fill("Daily Digest!");
  await page.getByText("Agents declare report:daily-digest-2 to").waitFor();
  await loseAnswers(page, "CreateWorkload", 4);
  await press(page, "Create");
  await page.getByText("may or may not be done").waitFor();
  await page.unrouteAll();
  await row("report:daily-digest-2").waitFor({ state: "attached" });
  await press(page, "Create");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await row("report:daily-digest-2").innerText()).toContain("only one");
  expect((await catalog.listWorkloads({})).totalSize).toBe(3);
  await expectPresentable(page, "workloads");

  await press(page, "New workload");
  await slug.fill("daily-digest");
  await name.fill("Weekly");
  await press(page, "Create");
  await eventually(async () => expect(await slug.getAttribute("aria-invalid")).toBe("true"));
  await page.getByText("Slug is taken").first().waitFor();
  await expectPresentable(page, "workload-dialog");
  await press(page, "Cancel");

  await press(page, `Edit ${MARKUP}`);
  await name.fill("Archive");
  const [backup] = (await catalog.listWorkloads({ flow: Flow.JOB })).workloads;
  await catalog.updateWorkload({ workload: { workloadId: backup.workloadId, description: "Hourly" } });
  await press(page, "Merge my edit");
  await press(page, "Save");
  expect(await row("Archive").innerText()).toMatch(/job:backup.*Hourly/s);
  expect(await page.getByRole("link", { name: "Run Archive" }).getAttribute("href")).toMatch(/new-task.*workload=./);
  await press(page, "Delete Archive");
  await press(page, "Delete");
  await row("Archive").waitFor({ state: "detached" });
});
