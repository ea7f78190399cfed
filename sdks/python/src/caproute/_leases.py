"""The calls of a lease's life, and what undoes a call whose caller has gone."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from time import monotonic
from typing import Any

from caproute._batching import Batching
from caproute._errors import CaprouteError
from caproute._options import Headers, LeaseOptions, Requirements, duration_of, request_for, seconds_of
from caproute._rpc import Connection
from caproute._waiting import Value, retrying, spawn
from caproute.v1.routing_pb2 import LeaseRequest, LeaseResponse, ReleaseRequest
from caproute.v1.services import RoutingService

RELEASE_TIMEOUT = 2.0
RELEASE_RETRY = 5.0


class Cleanups:
    """Calls that go on when their caller is cancelled. Closing the client gives them a moment to end."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def add(self, work: Awaitable[object]) -> asyncio.Task[None]:
        async def quietly() -> None:
            # Nobody is left to tell of a failure.
            with suppress(CaprouteError):
                await work

        task = spawn(quietly())
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def or_undo(self, call: Coroutine[Any, Any, Value], undo: Callable[[Value], Awaitable[object]]) -> Value:
        """The call's reply. If the caller is cancelled first, `undo` gets it."""
        reply = spawn(call)

        async def undo_later() -> None:
            await undo(await reply)

        try:
            return await asyncio.shield(reply)
        except asyncio.CancelledError:
            self.add(undo_later())
            raise

    async def finish(self) -> None:
        if self._running:
            await asyncio.wait(self._running, timeout=RELEASE_TIMEOUT)


class Leases:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._routing = routing = RoutingService(connection)
        self._lease = Batching(routing.lease, routing.batch_lease)
        self.renew = Batching(routing.renew, routing.batch_renew)
        self.release = Batching(routing.release, routing.batch_release)
        self.namespace = connection.namespace
        self.cleanups = Cleanups()
        # What tells each block that holds a lease that it is lost.
        self.on_close: set[Callable[[], None]] = set()

    async def lease(self, requirements: Requirements, options: LeaseOptions) -> LeaseResponse:
        request = request_for(LeaseRequest, self.namespace, requirements, options)
        headers = options.get("headers")
        request.traceparent = request.traceparent or self.connection.traceparent_for(headers)
        # Another call may share an id of the caller's own, so only the server can tell that its grant is unwanted.
        if options.get("max_wait") or options.get("request_id"):
            return await self._lease_alone(request, headers)

        async def give_back(reply: LeaseResponse) -> None:
            if reply.lease_id:
                release = ReleaseRequest(namespace=request.namespace, lease_id=reply.lease_id)
                await self.release(release, headers, retry_for=RELEASE_RETRY)

        return await self.cleanups.or_undo(self._lease(request, headers), give_back)

    async def _lease_alone(self, request: LeaseRequest, headers: Headers | None) -> LeaseResponse:
        """Cancels on the wire, which has the server withdraw the call and take back what only it was to hear of."""
        max_wait, retry_for = seconds_of(request.max_wait), self.connection.retry_for
        deadline = monotonic() + max_wait

        async def attempt() -> LeaseResponse:
            left = max(0, deadline - monotonic())
            request.max_wait.CopyFrom(duration_of(left))
            return await self._routing.lease.once(request, left + self.connection.timeout, headers)

        return await retrying(attempt, retry_for and max(retry_for, max_wait))
