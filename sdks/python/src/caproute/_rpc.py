"""Every RPC of the contract, with the client's namespace, request ids and retries."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from time import monotonic
from typing import Any, Generic, TypeVar
from uuid import uuid4

from google.protobuf.message import Message

from caproute._errors import invalid
from caproute._options import DAY, Headers, checked_seconds, wait_of
from caproute._replicas import Replicas, Reply
from caproute._tracing import active_traceparent, stated_traceparent
from caproute._waiting import retrying

Request = TypeVar("Request", bound=Message)

_REPEATABLE = {
    *("Renew", "Release", "BatchLease", "BatchRenew", "BatchRelease", "Heartbeat", "BatchDispatch"),
    *("CompleteTask", "BatchCompleteTask", "DeclineTask", "CancelTask", "AppendTaskEvents", "BatchAppendTaskEvents"),
}


@dataclass(frozen=True)
class Connection:
    replicas: Replicas
    namespace: str
    timeout: float
    retry_for: float

    def traceparent_for(self, headers: Headers | None) -> str:
        """The active span, unless the call's headers or the client's state a trace."""
        active = active_traceparent()
        return active if active and stated_traceparent(headers, self.replicas.headers) is None else ""


@dataclass(frozen=True)
class Service:
    _connection: Connection


@dataclass(frozen=True)
class _Rpc(Generic[Request, Reply]):
    path: str
    request: type[Request]
    reply: type[Reply]
    is_read: bool = False

    def in_namespace(self, given: Request, namespace: str) -> Request:
        """A copy, so that a request which the caller sends twice is two requests."""
        if not isinstance(given, self.request):
            raise invalid("request", f"is of type {type(given).__name__}; give a {self.request.__name__}")
        request: Any = self.request()
        request.CopyFrom(given)
        # The contract marks as optional a namespace that no default may stand in for.
        if request.namespace == "" and not request.DESCRIPTOR.fields_by_name["namespace"].has_presence:
            request.namespace = namespace
        return request  # type: ignore[no-any-return]


@dataclass(frozen=True)
class UnaryCall(Generic[Request, Reply]):
    rpc: _Rpc[Request, Reply]
    connection: Connection

    async def __call__(
        self, request: Request | None = None, *, timeout: float | None = None, headers: Headers | None = None
    ) -> Reply:
        """Retries if that is safe. `timeout` covers all attempts."""
        rpc, connection = self.rpc, self.connection
        name = rpc.path.rpartition("/")[2]
        sent: Any = rpc.in_namespace(rpc.request() if request is None else request, connection.namespace)
        # In a read, a request id is a filter.
        for member in () if rpc.is_read else sent.requests if name in ("BatchLease", "BatchDispatch") else [sent]:
            if getattr(member, "request_id", None) == "":
                member.request_id = str(uuid4())
        wait = wait_of(rpc.path, sent)
        repeats = rpc.is_read or name in _REPEATABLE or (hasattr(sent, "request_id") and wait == 0)
        retry_for = connection.retry_for if repeats else 0
        if traceparent := connection.traceparent_for(headers):
            headers = {"traceparent": traceparent, **(headers or {})}
        if timeout is None:
            return await retrying(lambda: self.once(sent, connection.timeout + wait, headers), retry_for)
        deadline = monotonic() + checked_seconds(timeout, "timeout", 0.001, 7 * DAY)
        return await retrying(lambda: self.once(sent, deadline - monotonic(), headers), min(retry_for, timeout))

    async def once(self, request: Request, timeout: float, headers: Headers | None = None) -> Reply:
        """One attempt, with the request as it is."""
        return await self.connection.replicas.unary(self.rpc.path, request, self.rpc.reply, timeout, headers)


@dataclass(frozen=True)
class StreamCall(Generic[Request, Reply]):
    rpc: _Rpc[Request, Reply]
    connection: Connection

    def __call__(
        self,
        request: Request,
        *,
        timeout: float | None = None,
        silence: float | None = None,
        headers: Headers | None = None,
    ) -> AsyncGenerator[Reply, None]:
        """Opens the stream once. `timeout` bounds all of it, and `silence` the wait for each message."""
        sent = self.rpc.in_namespace(request, self.connection.namespace)
        return self.connection.replicas.stream(self.rpc.path, sent, self.rpc.reply, timeout, silence, headers)


class Unary(_Rpc[Request, Reply]):
    def __get__(self, service: Service, owner: object) -> UnaryCall[Request, Reply]:
        return self if service is None else UnaryCall(self, service._connection)


class Stream(_Rpc[Request, Reply]):
    def __get__(self, service: Service, owner: object) -> StreamCall[Request, Reply]:
        return self if service is None else StreamCall(self, service._connection)
