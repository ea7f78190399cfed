import { Command } from "commander";
import { readText } from "../../files/text.js";
import { type Manifest, ManifestError, parseManifest } from "../../sdk/manifest.js";
import { manifestSchema } from "../../sdk/manifest-schema.js";
import { examples } from "../shared/arguments.js";
import { EXIT, messageOf } from "../shared/failure.js";
import { printError, printLines, printValue, printWarnings } from "../shared/output.js";

interface Verdict {
  readonly file: string;
  readonly errors: readonly string[];
  readonly manifest?: Manifest;
}

async function check(file: string): Promise<Verdict> {
  try {
    const source = await readText(file);
    printWarnings(source.warnings);
    return { file, errors: [], manifest: parseManifest(source) };
  } catch (error) {
    process.exitCode = EXIT.error;
    return { file, errors: error instanceof ManifestError ? error.lines : [messageOf(error)] };
  }
}

async function validate(paths: string[], _options: object, command: Command): Promise<void> {
  const files: Verdict[] = [];
  for (const path of paths) files.push(await check(path));
  if (command.optsWithGlobals<{ json?: boolean }>().json) return printValue({ files });
  for (const { file, errors, manifest } of files) {
    for (const error of errors) printError(error);
    if (manifest) printLines(`${file}: a valid manifest of ${manifest.name}`);
  }
}

export function manifestCommand(): Command {
  const manifest = new Command("manifest")
    .description("check agents' deployment manifests; needs no server")
    .addHelpText("after", examples("manifest validate triage.yaml search.json", "manifest schema"));
  manifest
    .command("validate")
    .description("list every error, with its file and line")
    .argument("<file...>", "YAML or JSON; - reads standard input")
    .action(validate);
  manifest
    .command("schema")
    .description("print the manifest's JSON Schema")
    .action(() => printValue(manifestSchema()));
  return manifest;
}
