from collections.abc import Mapping
from enum import IntEnum

from caproute.v1.enums import Outcome
from caproute.v1.routing_pb2 import LeaseResponse


class Code(IntEnum):
    """gRPC's status codes."""

    OK = 0
    CANCELLED = 1
    UNKNOWN = 2
    INVALID_ARGUMENT = 3
    DEADLINE_EXCEEDED = 4
    NOT_FOUND = 5
    ALREADY_EXISTS = 6
    PERMISSION_DENIED = 7
    RESOURCE_EXHAUSTED = 8
    FAILED_PRECONDITION = 9
    ABORTED = 10
    OUT_OF_RANGE = 11
    UNIMPLEMENTED = 12
    INTERNAL = 13
    UNAVAILABLE = 14
    DATA_LOSS = 15
    UNAUTHENTICATED = 16


class CaprouteError(Exception):
    """Every failure of the client. `reason` is the server's ErrorInfo reason, or one of the client's own."""

    def __init__(self, code: Code, reason: str, message: str, metadata: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason
        self.metadata = dict(metadata or {})


class LeaseRefusedError(CaprouteError):
    """A refusal, where the caller cannot go on without a lease."""

    def __init__(self, refusal: LeaseResponse) -> None:
        code = Code.RESOURCE_EXHAUSTED if refusal.outcome == Outcome.BUSY else Code.FAILED_PRECONDITION
        super().__init__(code, "LEASE_REFUSED", refusal.routing_reason)
        self.outcome = Outcome(refusal.outcome)
        self.retryable = refusal.retryable
        self.routing_reason = refusal.routing_reason
        self.retry_after = refusal.retry_after.ToNanoseconds() / 1e9 if refusal.HasField("retry_after") else None


class TokenReplacedError(CaprouteError):
    """Ends a stream whose token is no longer good, when the client has another with which to open it again."""


class FinalError(Exception):
    """The fault lies in the work itself. A task fails at once, and it does not count against the agent."""


class RetryLaterError(Exception):
    """The attempt failed, and the next should wait `retry_after` seconds, as after a provider's 429."""

    def __init__(self, message: str = "", *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def invalid(field: str, problem: str) -> CaprouteError:
    return CaprouteError(Code.INVALID_ARGUMENT, "INVALID_FIELD", f"{field} {problem}", {"field": field})


def client_closed() -> CaprouteError:
    return CaprouteError(Code.CANCELLED, "CLIENT_CLOSED", "the client is closed; create another")


def lease_lost(lease_id: str, why: str, cause: BaseException | None = None) -> CaprouteError:
    error = CaprouteError(Code.ABORTED, "LEASE_LOST", f"lease {lease_id} is lost: {why}", {"leaseId": lease_id})
    error.__cause__ = cause
    return error


def is_transient(error: CaprouteError) -> bool:
    """Whether the same call may succeed if it is sent again. It may also have taken effect already."""
    if error.reason == "TLS_FAILED":
        return False
    if isinstance(error, TokenReplacedError):
        return True
    return error.code in (Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED) or error.reason == "OVERLOADED"


def is_fault(error: CaprouteError) -> bool:
    """Whether it is a fault on the way or in the server, and so says nothing about a lease or an agent."""
    return is_transient(error) or error.code in (Code.INTERNAL, Code.UNKNOWN)
