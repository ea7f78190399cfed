import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT } from "../support/process.js";
import { scratchDirectory } from "../support/scratch.js";
import { releases } from "./release.js";
import { lossesOf } from "./removals.js";
import { currentSurface } from "./surface.js";

function breaking(cwd: string, folder: string): { status: number | null; stdout: string } {
  const against = ["breaking", "--against", join(folder, "contract.binpb")];
  const { status, stdout, stderr } = spawnSync(join(ROOT, "node_modules/.bin/buf"), against, { cwd, encoding: "utf8" });
  return { status, stdout: stdout + stderr };
}

test("this version has been recorded (if not: npm run record-release)", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  expect(releases().map((release) => release.version)).toContain(version);
});

describe.each(releases())("programs written for $version", ({ folder, surface, removals }) => {
  test("find every RPC, field and enum value as it was", () => {
    expect(breaking(ROOT, folder)).toEqual({ status: 0, stdout: "" });
  });

  test("would be found broken by a renamed field", () => {
    const copy = scratchDirectory();
    for (const name of ["buf.yaml", "proto"]) cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    const file = join(copy, "proto/caproute/v1/routing.proto");
    writeFileSync(file, readFileSync(file, "utf8").replace("int64 fencing_token", "int64 fence"));
    expect(breaking(copy, folder)).toEqual({
      status: 100,
      stdout: expect.stringContaining('"fencing_token" to "fence"'),
    });
  });

  test("find every command, flag, export, route, tool, metric and reason, and no migration was edited", async () => {
    const changelog = readFileSync(join(ROOT, "CHANGELOG.md"), "utf8");
    expect(lossesOf(surface, await currentSurface(), removals, changelog)).toEqual([]);
  });
});

test("a name may go only if it is listed, with an upgrade step in the changelog", () => {
  const [had, removals] = [["kept", "old"], [{ names: ["old"], changelog: "`old` is gone" }]];
  const entry = "- `old` is gone.\n  Upgrade: use `kept`.\n";
  expect(lossesOf(had, ["kept"], removals, entry)).toEqual([]);
  expect(lossesOf(had, ["kept"], [], entry)).toEqual(["gone: old"]);
  expect(lossesOf(had, had, removals, entry)).toEqual(["not a removal: old"]);
  expect(lossesOf(had, ["kept"], removals, "- `old` is gone.\n- Upgrade: of another")).toEqual([
    "no upgrade step: `old` is gone",
  ]);
});
