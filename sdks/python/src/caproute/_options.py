"""What a lease or a task may be given, and the request that it becomes."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import Any, TypedDict, TypeVar
from uuid import uuid4

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from caproute._errors import invalid
from caproute.v1.routing_pb2 import DelegationScope, LeaseRequest
from caproute.v1.task_pb2 import DispatchRequest

DAY = 86_400.0

Requirements = str | Sequence[str]
Headers = Mapping[str, str]
Amounts = Mapping[str, float]
Work = TypeVar("Work", LeaseRequest, DispatchRequest)


class _WorkOptions(TypedDict, total=False):
    agent: str
    preferred_agents: Sequence[str]
    excluded_agents: Sequence[str]
    executor: str
    principal: str
    ttl: float
    max_wait: float
    wait_for_agent: bool
    priority: int
    request_id: str
    delegation_scope: Sequence[str]
    labels: Mapping[str, str]
    costs: Amounts
    affinity_key: str
    traceparent: str
    headers: Headers


class LeaseOptions(_WorkOptions, total=False):
    """The fields of LeaseRequest, with durations in seconds."""

    namespace: str
    parent_lease_id: str


class DelegateOptions(_WorkOptions, total=False):
    """What a child task takes: its parent settles the rest."""

    attempt_timeout: float
    max_attempts: int
    start_time: datetime
    initial_backoff: float
    max_backoff: float
    workflow: str


class DispatchOptions(DelegateOptions, total=False):
    """The fields of DispatchRequest, with durations in seconds. `attempt_timeout` is its `timeout`."""

    namespace: str
    parent_lease_id: str
    detach: bool


def checked_seconds(value: object, field: str, least: float = 0, most: float = DAY) -> float:
    if isinstance(value, int | float) and least <= value <= most:
        return value
    raise invalid(field, f"is {value!r}; give seconds from {least:g} to {most:g}")


def duration_of(seconds: float) -> Duration:
    duration = Duration()
    duration.FromTimedelta(timedelta(seconds=seconds))
    return duration


def seconds_of(time: Duration | Timestamp) -> float:
    return time.seconds + time.nanos / 1e9


def wait_of(path: str, request: Any) -> float:
    """For how long a request asks the server to hold its call. In a dispatch it is the task that waits."""
    waits = hasattr(request, "max_wait") and not path.endswith(("/Dispatch", "/RunWorkload"))
    return max(0, seconds_of(request.max_wait)) if waits else 0


def checked_list(value: Any, field: str) -> list[str]:
    # Protobuf would take a string for a list of its letters.
    if isinstance(value, str) or not isinstance(value, Collection) or not all(isinstance(one, str) for one in value):
        raise invalid(field, "is not a list of strings; put it in one")
    return list(value)


def check_keys(options: Mapping[str, object], known: Collection[str]) -> None:
    for key in options:
        if key not in known:
            near = get_close_matches(key, known, 1)
            raise invalid(key, f'is not an option; did you mean "{near[0]}"?' if near else "is not an option")


def _field_for(key: str, value: Any) -> tuple[str, Any]:
    match key:
        case "ttl" | "max_wait" | "initial_backoff" | "max_backoff":
            return key, duration_of(checked_seconds(value, key, 1 if key == "ttl" else 0))
        case "attempt_timeout":
            return "timeout", duration_of(checked_seconds(value, key, 1, 7 * DAY))
        case "preferred_agents" | "excluded_agents":
            return key, checked_list(value, key)
        case "delegation_scope":
            return key, DelegationScope(capabilities=checked_list(value, key))
        case "start_time":
            if not isinstance(value, datetime) or value.utcoffset() is None:
                raise invalid(key, f"is {value!r}; give a datetime with a time zone")
            time = Timestamp()
            time.FromDatetime(value)
            return key, time
    return key, value


def request_for(kind: type[Work], namespace: str, requirements: Requirements, options: Mapping[str, Any]) -> Work:
    """A request with an id. An option that is None counts as left out."""
    check_keys(options, (LeaseOptions if kind is LeaseRequest else DispatchOptions).__annotations__)
    wanted = [requirements] if isinstance(requirements, str) else checked_list(requirements, "requirements")
    request = kind(namespace=namespace, required_capabilities=wanted, request_id=str(uuid4()))
    for key, given in options.items():
        if given is None or key == "headers":
            continue
        field, value = _field_for(key, given)
        try:
            request.MergeFrom(kind(**{field: value}))
        except (TypeError, ValueError, AttributeError) as error:
            raise invalid(key, f"does not fit its field: {error}") from None
    return request
