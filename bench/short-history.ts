// Loaded into the server with --import. It keeps history for a minute, which no setting allows.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "../test/support/process.js";

const { DEFAULT_LIMITS, LEAST_LIMITS } = await import(pathToFileURL(join(ROOT, "dist/src/core/limits.js")).href);
DEFAULT_LIMITS.historyHours = 1 / 60;
LEAST_LIMITS.historyHours = 1 / 60;
