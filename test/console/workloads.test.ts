import { describe, expect, test } from "vitest";
import { Flow } from "../../src/gen/caproute/v1/catalog_pb.js";
import { freshNamespace } from "../support/clients.js";
import { expectPresentable, hasBrowser, press, useConsole, WIDTHS } from "./browser.js";

const MARKUP = "<b>Backup</b>";
const site = useConsole();

describe.runIf(hasBrowser).each(WIDTHS)("at %i px", (width) => {
  test("gaps stand out, and a slug follows the name until it is edited", async () => {
    const { admin, namespace } = await freshNamespace(site.server);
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
    const page = await site.open("workloads", { width, namespace });
    const row = (hasText: string) => page.getByRole("row").filter({ hasText });
    const [name, slug] = [page.getByLabel("Name", { exact: true }), page.getByLabel("Slug")];
    expect(await row(MARKUP).innerText()).toMatch(/<i>Nightly<\/i>.*nobody/s);

    await press(page, "New workload");
    await name.fill("Daily Digest!");
    await expect.poll(() => slug.inputValue()).toBe("daily-digest-2");
    await page.getByText("Agents declare report:daily-digest-2 to").waitFor();
    await press(page, "Create");
    expect(await row("report:daily-digest-2").innerText()).toContain("only one");
    await expectPresentable(page, "workloads");

    await press(page, "New workload");
    await slug.fill("daily-digest");
    await name.fill("Weekly");
    await press(page, "Create");
    await page.getByText("The slug is taken").waitFor();
    expect(await slug.getAttribute("aria-invalid")).toBe("true");
    await expectPresentable(page, "workload-dialog");
    await press(page, "Cancel");

    await press(page, `Edit ${MARKUP}`);
    await name.fill("Archive");
    await press(page, "Save");
    expect(await row("Archive").innerText()).toContain("job:backup");
    expect(await page.getByRole("link", { name: "Run Archive" }).getAttribute("href")).toMatch(/new-task.*workload=./);
    await press(page, "Delete Archive");
    await press(page, "Delete");
    await row("Archive").waitFor({ state: "detached" });
  });
});
