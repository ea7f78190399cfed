// Written by `npm run migration`.
import { migration as migration0001 } from "./0001-initial.js";

/** Every migration, oldest first. */
export const migrationsList = [migration0001];
