import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { runCli } from "../support/process.js";
import { requires } from "../support/requires.js";
import { scratchDirectory } from "../support/scratch.js";

/** What is typed after `caproute`, and what one Tab makes of it. The directory has one file. */
const CASES = {
  expl: "explain",
  "tasks canc": "tasks cancel",
  "lease job:a --max-w": "lease job:a --max-wait",
  "lease --principal tenant:acme --namesp": "lease --principal tenant:acme --namespace",
  "--server http://127.0.0.1:1 -n staging agents readm": "--server http://127.0.0.1:1 -n staging agents readmit",
  "tasks --state que": "tasks --state queued",
  "tasks --state=que": "tasks --state=queued",
  "tasks retry --state que": "tasks retry --state que",
  "release some-id --result fa": "release some-id --result failed",
  "workloads create rep": "workloads create report",
  "workloads create job rep": "workloads create job rep",
  "serve --log-level wa": "serve --log-level warn",
  "serve --call-t": "serve --call-t",
  "help quo": "help quotas",
  "apply --prune fle": "apply --prune fleet.yaml",
  "apply other.yaml fle": "apply other.yaml fleet.yaml",
  "agents --ca fle": "agents --ca fleet.yaml",
  "lease fle": "lease fle",
  "lease --agent fle": "lease --agent fle",
};

/** Each shell as a person starts it, with a `caproute` that writes down the line that it is run with. */
const SHELLS = {
  bash: ["bash --norc -i", 'caproute() { echo "$*" >>$OUT; }; source $SCRIPT'],
  zsh: ["zsh -f -i", 'caproute() { echo "$*" >>$OUT; }; autoload compinit; compinit -u -D; source $SCRIPT'],
  fish: ["fish --no-config -i", 'function caproute; echo "$argv" >>$OUT; end; source $SCRIPT'],
};

/** Types into a shell on a terminal, which zsh can make. The read ends when the shell does. */
const TYPIST = `zmodload zsh/zpty; zpty shell $1; shift
for line in $@; do zpty -w shell $line; done
zpty -r shell >/dev/null; cat $OUT`;

for (const [shell, [start = "", setUp = ""]] of Object.entries(SHELLS)) {
  test.runIf(requires("zsh") && requires(shell))(
    `Tab in ${shell} completes commands, flags, choices and paths`,
    async () => {
      const [home, cwd] = [scratchDirectory(), scratchDirectory()];
      const env = {
        PATH: process.env.PATH,
        HOME: home,
        TERM: "dumb",
        OUT: join(home, "out"),
        SCRIPT: join(home, "script"),
      };
      writeFileSync(env.SCRIPT, (await runCli(["completion", shell])).stdout);
      writeFileSync(join(cwd, "fleet.yaml"), "");
      const lines = [setUp, ...Object.keys(CASES).map((typed) => `caproute ${typed}\t`), "exit"];
      const { stdout } = await promisify(execFile)("zsh", ["-fc", TYPIST, "typist", start, ...lines], {
        env,
        cwd,
        timeout: 20_000,
      });
      expect(stdout.trimEnd().split("\n")).toEqual(Object.values(CASES));
    },
  );
}
