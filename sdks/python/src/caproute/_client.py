import asyncio
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Any, Self, Unpack

from caproute._batching import Batching
from caproute._holding import Holding, hold
from caproute._leases import Leases
from caproute._options import (
    Amounts,
    DispatchOptions,
    Headers,
    LeaseOptions,
    Requirements,
    checked_list,
    checked_seconds,
    duration_of,
    request_for,
)
from caproute._payload import struct_of
from caproute._replicas import Replicas, checked_headers
from caproute._results import Results
from caproute._rpc import Connection
from caproute._task import Task, TaskUpdate, task_from
from caproute._token import Token, TokenSource
from caproute._usage import with_amounts
from caproute._waiting import spawn
from caproute._watching import changes, task_updates
from caproute._with_token import ReplicasWithToken
from caproute.v1 import services
from caproute.v1.audit_pb2 import Change, WatchRequest
from caproute.v1.enums import Result
from caproute.v1.routing_pb2 import LeaseResponse, ReleaseRequest, ReleaseResponse, RenewRequest, RenewResponse
from caproute.v1.task_pb2 import CancelTaskRequest, DispatchRequest, WatchTaskRequest


class Client:
    """Connects at the first call, and then belongs to that event loop. Bad options raise at once.

    Args:
        url: The gRPC port, like `http://127.0.0.1:50051`. `https` means TLS. Several replicas share the namespaces.
        namespace: For requests that name none. Unset means the token's, else `default`.
        token: Sent as a Bearer header. A function is asked again once a second while calls are made, and after a
            refusal. Unless it is `async`, it runs in a thread.
        ca: PEM certificates to trust, in place of grpcio's own.
        headers: Sent with every call.
        timeout: The seconds that one attempt may take, beyond any wait that it asks for.
        retry_for: For how many seconds a call that is safe to repeat starts new attempts. 0 means one attempt.
    """

    def __init__(
        self,
        url: str | Sequence[str],
        *,
        namespace: str = "",
        token: Token | None = None,
        ca: str | bytes | None = None,
        headers: Headers | None = None,
        timeout: float = 10,
        retry_for: float = 30,
    ) -> None:
        timeout, retry_for = checked_seconds(timeout, "timeout", 0.001), checked_seconds(retry_for, "retry_for")
        if callable(token) and "authorization" not in checked_headers(headers):
            replicas: Replicas = ReplicasWithToken(url, TokenSource(token, timeout, retry_for), ca, headers)
        else:
            replicas = Replicas(url, None if callable(token) else token, ca, headers)
        self._connection = connection = Connection(replicas, namespace or "", timeout, retry_for)
        self.admin = services.AdminService(connection)
        self.agents = services.AgentService(connection)
        self.routing = services.RoutingService(connection)
        self.catalog = services.CatalogService(connection)
        self.tasks = services.TaskService(connection)
        self.policy = services.PolicyService(connection)
        self.audit = services.AuditService(connection)
        self.tokens = services.TokenService(connection)
        self.triggers = services.TriggerService(connection)
        self.approvals = services.ApprovalService(connection)
        self._leases = Leases(connection)
        self._dispatch = Batching(self.tasks.dispatch, self.tasks.batch_dispatch)
        self._results = Results(self.tasks, timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the connections. Calls in flight fail, and a block that still holds a lease loses it."""

        async def finish() -> None:
            await self._leases.cleanups.finish()
            for lose in list(self._leases.on_close):
                lose()
            await self._connection.replicas.close()

        await asyncio.shield(spawn(finish()))

    def with_lease(
        self, requirements: Requirements, **options: Unpack[LeaseOptions]
    ) -> AbstractAsyncContextManager[Holding]:
        """Holds a lease for an `async with` block, which is cancelled if the lease is lost.

        Raises LeaseRefusedError before the block, or LEASE_LOST after it.
        """
        return hold(self._leases, requirements, options)

    async def lease(self, requirements: Requirements, **options: Unpack[LeaseOptions]) -> LeaseResponse:
        """A refusal is a response. Every attempt carries the same request id."""
        return await self._leases.lease(requirements, options)

    async def renew(
        self, lease_id: str, *, ttl: float | None = None, namespace: str = "", headers: Headers | None = None
    ) -> RenewResponse:
        extension = None if ttl is None else duration_of(checked_seconds(ttl, "ttl", 1))
        request = RenewRequest(namespace=namespace or self._connection.namespace, lease_id=lease_id, ttl=extension)
        return await self._leases.renew(request, headers)

    async def release(
        self,
        lease_id: str,
        *,
        result: Result = Result.UNSPECIFIED,
        used: Amounts | None = None,
        namespace: str = "",
        headers: Headers | None = None,
    ) -> ReleaseResponse:
        namespace, used = namespace or self._connection.namespace, with_amounts({}, used or {})
        request = ReleaseRequest(namespace=namespace, lease_id=lease_id, result=result, used=used)
        return await self._leases.release(request, headers)

    async def dispatch(
        self, requirements: Requirements, input: Mapping[str, Any] | None = None, **options: Unpack[DispatchOptions]
    ) -> Task:
        """Makes one task, however often the call is retried. If the call is cancelled, so is the task."""
        request = request_for(DispatchRequest, self._connection.namespace, requirements, options)
        request.input.CopyFrom(struct_of({} if input is None else input, "input"))
        # In the request and not in a header, so that it can join a batch.
        request.traceparent = request.traceparent or self._connection.traceparent_for(options.get("headers"))
        reply = await self._leases.cleanups.or_undo(
            self._dispatch(request, options.get("headers")), lambda late: self._cancel(late.task.task_id, options)
        )
        return task_from(reply.task)

    async def run_task(
        self, requirements: Requirements, input: Mapping[str, Any] | None = None, **options: Unpack[DispatchOptions]
    ) -> Task:
        """Dispatches, and waits through any outage for the end, in whichever state. Cancelling it cancels the task."""
        made = await self.dispatch(requirements, input, **options)
        namespace, headers = options.get("namespace"), options.get("headers")
        results = self._results
        if headers or namespace not in (None, "", self._connection.namespace):
            results = Results(self.tasks, self._connection.timeout, namespace or "", headers)
        try:
            return task_from(await results.of(made.task_id))
        except asyncio.CancelledError:
            self._leases.cleanups.add(self._cancel(made.task_id, options))
            raise

    def watch_task(
        self, task_id: str, *, after: str = "", namespace: str = "", headers: Headers | None = None
    ) -> AsyncGenerator[TaskUpdate, None]:
        """Yields a task's events and changes of state to its end, through any outage, with no gap or repeat."""
        return task_updates(self.tasks, WatchTaskRequest(namespace=namespace, task_id=task_id, after=after), headers)

    def watch(
        self,
        *,
        after: str = "",
        kinds: Sequence[str] = (),
        on_cursor: Callable[[str], object] | None = None,
        namespace: str = "",
        headers: Headers | None = None,
    ) -> AsyncGenerator[Change, None]:
        """Yields a namespace's changes in order, through any outage, until the loop is left or cancelled.

        Raises OUT_OF_RANGE if it cannot go on without a gap, and UNAUTHENTICATED once it has no good token.

        Args:
            after: The `cursor` of a list, or the last one that was handled. Unset means from now.
            kinds: Such as `rule` or `lease`. Unset means all that the token may read.
            on_cursor: Is told where to resume: when the watch has begun, after each batch of changes has been
                handled, and at least every 10 s. It may be `async`.
        """
        request = WatchRequest(namespace=namespace, after=after, kinds=checked_list(kinds, "kinds"))
        return changes(self.audit, request, headers, on_cursor)

    async def _cancel(self, task_id: str, options: DispatchOptions) -> None:
        request = CancelTaskRequest(namespace=options.get("namespace"), task_id=task_id)
        await self.tasks.cancel_task(request, headers=options.get("headers"))
