# Generated from proto/ by "npm run generate". Do not edit.
from enum import IntEnum
class AgentSource(IntEnum):
    UNSPECIFIED = 0
    OPERATOR = 1
    CODE = 2
class Outcome(IntEnum):
    UNSPECIFIED = 0
    GRANTED = 1
    BUSY = 2
    UNROUTABLE = 3
class LeaseState(IntEnum):
    UNSPECIFIED = 0
    ACTIVE = 1
    RELEASED = 2
    EXPIRED = 3
    REVOKED = 4
class Result(IntEnum):
    UNSPECIFIED = 0
    SUCCEEDED = 1
    FAILED = 2
class Gate(IntEnum):
    UNSPECIFIED = 0
    DECLARED = 1
    AUTHORIZED = 2
    COMPATIBLE = 3
    AVAILABLE = 4
    HAS_FREE_SLOT = 5
class ObstacleKind(IntEnum):
    UNSPECIFIED = 0
    NOT_DECLARED = 1
    NOT_AUTHORIZED = 2
    IN_DELEGATION_CHAIN = 3
    MISSING_CREDENTIALS = 4
    TAKES_NO_TASKS = 5
    EXCLUDED = 6
    DISABLED = 7
    DRAINING = 8
    OFFLINE = 9
    CAPABILITY_DOWN = 10
    AT_CAPACITY = 11
    EJECTED = 12
    STREAM_CLOSED = 13
    OVER_QUOTA = 14
    TIER_NOT_REACHED = 15
class TaskState(IntEnum):
    UNSPECIFIED = 0
    QUEUED = 1
    RUNNING = 2
    SUCCEEDED = 3
    FAILED = 4
    CANCELLED = 5
    UNROUTABLE = 6
class Flow(IntEnum):
    UNSPECIFIED = 0
    ACTION = 1
    REPORT = 2
    JOB = 3
    TOOL = 4
    SKILL = 5
class SelectionState(IntEnum):
    UNSPECIFIED = 0
    LOCKED_DISABLED = 1
    LOCKED_INCOMPATIBLE = 2
    KEPT = 3
    REPLACED = 4
    NONE_COMPATIBLE = 5
class Effect(IntEnum):
    UNSPECIFIED = 0
    ALLOW = 1
    DENY = 2
class QuotaScope(IntEnum):
    UNSPECIFIED = 0
    PRINCIPAL = 1
    GROUP = 2
    AGENT = 3
    LABEL = 4
class Role(IntEnum):
    UNSPECIFIED = 0
    ADMIN = 1
    VIEWER = 2
    CALLER = 3
    AGENT = 4
class AuthMode(IntEnum):
    UNSPECIFIED = 0
    NONE = 1
    TOKEN = 2
class TroubleKind(IntEnum):
    UNSPECIFIED = 0
    SKIPPING = 1
    FAILING = 2
class Provider(IntEnum):
    UNSPECIFIED = 0
    GITHUB = 1
    STANDARD_WEBHOOKS = 2
class DeliveryOutcome(IntEnum):
    UNSPECIFIED = 0
    DISPATCHED = 1
    SKIPPED = 2
    FAILED = 3
class ChangeAction(IntEnum):
    UNSPECIFIED = 0
    CREATED = 1
    UPDATED = 2
    UNCHANGED = 3
    DELETED = 4
class ApprovalState(IntEnum):
    UNSPECIFIED = 0
    PENDING = 1
    RUNNING = 2
    SUCCEEDED = 3
    FAILED = 4
    DENIED = 5
    EXPIRED = 6
class DecisionKind(IntEnum):
    UNSPECIFIED = 0
    GRANT = 1
    REFUSAL = 2
    CHANGE = 3
class Routability(IntEnum):
    UNSPECIFIED = 0
    ROUTABLE = 1
    UNAVAILABLE = 2
    UNROUTABLE = 3
class QuotaFit(IntEnum):
    UNSPECIFIED = 0
    HAS_ROOM = 1
    OVER_NOW = 2
    NEVER_FITS = 3
