// Written by `npm run migration`.
import { migration as migration0001 } from "./0001-initial.js";
import { migration as migration0002 } from "./0002-recovery.js";
import { migration as migration0003 } from "./0003-trigger-terms.js";
import { migration as migration0004 } from "./0004-token-rotation.js";
import { migration as migration0005 } from "./0005-workload-revision.js";
import { migration as migration0006 } from "./0006-cron-days.js";
import { migration as migration0007 } from "./0007-delivery-reruns.js";
import { migration as migration0008 } from "./0008-outages.js";
import { migration as migration0009 } from "./0009-schedule-status.js";
import { migration as migration0010 } from "./0010-stored-state.js";
import { migration as migration0011 } from "./0011-list-indexes.js";
import { migration as migration0012 } from "./0012-replica-backlog.js";
import { migration as migration0013 } from "./0013-quotas-and-preferences.js";
import { migration as migration0014 } from "./0014-cheaper-writes.js";
import { migration as migration0015 } from "./0015-capability-details.js";
import { migration as migration0016 } from "./0016-task-events.js";
import { migration as migration0017 } from "./0017-endpoint-binding.js";
import { migration as migration0018 } from "./0018-trigger-names.js";
import { migration as migration0019 } from "./0019-switches-from-files.js";
import { migration as migration0020 } from "./0020-watch-log.js";
import { migration as migration0021 } from "./0021-tombstones.js";
import { migration as migration0022 } from "./0022-bindings.js";
import { migration as migration0023 } from "./0023-secret-rotation.js";
import { migration as migration0024 } from "./0024-jwt-claims.js";
import { migration as migration0025 } from "./0025-refusal-terms.js";
import { migration as migration0026 } from "./0026-token-request-key.js";

/** Every migration, oldest first. */
export const migrationsList = [
  migration0001,
  migration0002,
  migration0003,
  migration0004,
  migration0005,
  migration0006,
  migration0007,
  migration0008,
  migration0009,
  migration0010,
  migration0011,
  migration0012,
  migration0013,
  migration0014,
  migration0015,
  migration0016,
  migration0017,
  migration0018,
  migration0019,
  migration0020,
  migration0021,
  migration0022,
  migration0023,
  migration0024,
  migration0025,
  migration0026,
];
