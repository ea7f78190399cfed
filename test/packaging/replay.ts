import { cpSync, mkdirSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, delimiter, join, posix } from "node:path";
import { installDirectory, PATH, run } from "./outside.js";

/** A stage of a Dockerfile, with a folder in place of its file system. */
export interface Stage {
  readonly root: string;
  cwd: string;
  readonly env: Record<string, string>;
  /** The arguments of the instructions that only describe the base or the container. */
  readonly declared: Record<string, string>;
}

const DECLARATIONS = ["ARG", "USER", "EXPOSE", "VOLUME", "HEALTHCHECK", "ENTRYPOINT", "CMD"];

function emptyStage(): Stage {
  const root = installDirectory();
  const programs = join(root, "usr/local/bin");
  mkdirSync(programs, { recursive: true });
  return { root, cwd: root, env: { PATH: programs + delimiter + PATH }, declared: {} };
}

function within({ root, cwd }: Stage, path: string): string {
  return join(posix.isAbsolute(path) ? root : cwd, path);
}

function copy(stage: Stage, from: string, paths: readonly string[]): void {
  const target = within(stage, paths.at(-1) ?? "");
  for (const source of paths.slice(0, -1).map((path) => join(from, path))) {
    const intoFolder = target.endsWith("/") && statSync(source).isFile();
    cpSync(source, intoFolder ? join(target, basename(source)) : target, { recursive: true, verbatimSymlinks: true });
  }
}

/** Moves a script's absolute paths into the stage's folder, and lets the test's user stand in for `node`. */
function relocated(script: string): string {
  const { uid, gid } = userInfo();
  return script.replace(/(?<=^|[\s=<>])\//g, '"$STAGE_ROOT"/').replace("-o node -g node", `-o ${uid} -g ${gid}`);
}

/** Carries out a Dockerfile with this machine's Node in place of the base image, and returns its last stage. */
export async function replay(dockerfile: string, context: string): Promise<Stage> {
  const stages = new Map<string, Stage>();
  let stage = emptyStage();
  for (const line of dockerfile.replaceAll("\\\n", " ").match(/^[^#\n].*/gm) ?? []) {
    const [instruction = "", ...words] = line.split(/\s+/);
    const rest = line.slice(instruction.length).trim();
    if (instruction === "FROM") {
      stage = emptyStage();
      stages.set(`--from=${words[2]}`, stage);
    } else if (instruction === "WORKDIR") {
      stage.cwd = within(stage, rest);
      mkdirSync(stage.cwd, { recursive: true });
    } else if (instruction === "COPY") {
      const earlier = stages.get(words[0] ?? "");
      copy(stage, earlier?.root ?? context, earlier ? words.slice(1) : words);
    } else if (instruction === "RUN") {
      await run(["sh", "-c", relocated(rest)], { cwd: stage.cwd, env: { ...stage.env, STAGE_ROOT: stage.root } });
    } else if (instruction === "ENV") {
      Object.assign(stage.env, Object.fromEntries(words.map((word) => word.split("="))));
    } else if (DECLARATIONS.includes(instruction)) {
      stage.declared[instruction] = rest;
    } else {
      throw new Error(`the replay does not know ${instruction}`);
    }
  }
  return stage;
}
