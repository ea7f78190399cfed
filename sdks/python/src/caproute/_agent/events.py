import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

from google.protobuf.struct_pb2 import Struct

from caproute._agent.pacer import Pacer
from caproute._errors import CaprouteError, Code
from caproute._payload import struct_of
from caproute._waiting import deliver, spawn_untraced
from caproute.v1.task_pb2 import AppendTaskEventsRequest

# What one call carries, unless one event is larger. `emit` waits while more than this is unsent.
_CALL_BYTES = 64 * 1_024


def _bytes_of(value: Struct) -> int:
    """With its framing, so that empty events count too."""
    return value.ByteSize() + 8


class Events:
    """Sends one attempt's events and checkpoints in order, one call at a time."""

    def __init__(
        self, append: Callable[[AppendTaskEventsRequest], Awaitable[object]], pacer: Pacer, most_bytes: int
    ) -> None:
        self._append, self._pacer, self._most_bytes = append, pacer, most_bytes
        # Each with whether it is a checkpoint.
        self._unsent: deque[tuple[Struct, bool]] = deque()
        self._unsent_bytes = self._offset = self._checkpoints = self._accepted = self._stored = 0
        self._sending: asyncio.Task[None] | None = None
        self._progress, self._due = asyncio.Event(), asyncio.Event()
        # How many calls of the handler wait for room, for a checkpoint or for its result.
        self._waiters = 0
        # Why it takes nothing more.
        self.refusal: CaprouteError | None = None

    async def emit(self, event: object) -> None:
        self._accept(struct_of(event, "event", self._most_bytes), is_checkpoint=False)
        # A handler that awaits nothing else must still let its events and the heartbeats out.
        await asyncio.sleep(0)
        await self._until(lambda: self._unsent_bytes <= _CALL_BYTES)

    async def checkpoint(self, value: object) -> None:
        self._accept(struct_of(value, "checkpoint", self._most_bytes), is_checkpoint=True)
        await self.flush()

    async def flush(self) -> None:
        """Returns when all that it has taken so far is stored, and raises if that will never be."""
        accepted = self._accepted
        await self._until(lambda: self._stored >= accepted)

    def close(self) -> None:
        message = "the handler has ended, so its attempt stores no more"
        self.refusal = self.refusal or CaprouteError(Code.FAILED_PRECONDITION, "LEASE_ENDED", message)
        self._progress.set()
        if self._sending:
            self._sending.cancel()

    def _accept(self, value: Struct, *, is_checkpoint: bool) -> None:
        if self.refusal:
            raise self.refusal
        self._unsent.append((value, is_checkpoint))
        self._unsent_bytes += _bytes_of(value)
        self._accepted += 1
        self._sending = self._sending or spawn_untraced(self._send_all())

    async def _until(self, is_so: Callable[[], bool]) -> None:
        while not is_so():
            if self.refusal:
                raise self.refusal
            self._progress.clear()
            self._due.set()
            self._waiters += 1
            try:
                await self._progress.wait()
            finally:
                self._waiters -= 1

    async def _send_all(self) -> None:
        while self._unsent and not self.refusal:
            # A handler that waits does not wait for the pace too.
            if not self._waiters:
                self._due = asyncio.Event()
                self._pacer.set_when_due(self._due)
                await self._due.wait()
            request = self._take_next()
            self.refusal = await deliver(self._append, request)
            if not self.refusal:
                self._stored = self._offset + self._checkpoints
            self._progress.set()
        self._sending = None

    def _take_next(self) -> AppendTaskEventsRequest:
        request, taken = AppendTaskEventsRequest(offset=self._offset), 0
        while self._unsent and (taken == 0 or taken + _bytes_of(self._unsent[0][0]) <= _CALL_BYTES):
            value, is_checkpoint = self._unsent.popleft()
            taken += _bytes_of(value)
            if is_checkpoint:
                self._checkpoints += 1
                request.checkpoint.SetInParent()
                request.checkpoint.CopyFrom(value)
                request.checkpoint_number = self._checkpoints
            else:
                request.events.append(value)
        self._offset += len(request.events)
        self._unsent_bytes -= taken
        return request
