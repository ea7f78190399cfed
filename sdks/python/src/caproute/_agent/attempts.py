from collections.abc import Callable, Iterable
from time import monotonic

from caproute._agent.attempt import Attempt
from caproute._agent.session import Session
from caproute._agent.tenure import WIND_DOWN
from caproute._waiting import Bell
from caproute.v1.task_pb2 import Assignment

# How long an ended lease is remembered, in case a stream that lags still replays it.
_MEMORY = 60.0
_STOPPED = "its agent stopped"


class Attempts:
    """The attempts that this process has in hand, by lease."""

    def __init__(self, session: Session, on_stuck_change: Callable[[], None], on_idle: Callable[[], None]) -> None:
        self._session, self._on_stuck_change, self._on_idle = session, on_stuck_change, on_idle
        self._in_hand: dict[str, Attempt] = {}
        self._waiting: set[Attempt] = set()
        self._finished: dict[str, float] = {}
        self._stuck_count = 0
        self._winding_down: Bell | None = None

    def begin(self, assignment: Assignment) -> None:
        """Does nothing for a lease that it has begun before."""
        lease_id = assignment.lease_id
        if lease_id in self._in_hand or lease_id in self._finished:
            return
        attempt = self._in_hand[lease_id] = Attempt(self._session, assignment, self._waiting, self._on_slot_change)
        attempt.running.add_done_callback(lambda _: self._forget(lease_id))
        if self._winding_down:
            attempt.stop(_STOPPED)

    def end(self, lease_id: str, reason: str) -> None:
        if attempt := self._in_hand.get(lease_id):
            attempt.end(reason)

    def keep_only(self, lease_ids: Iterable[str]) -> None:
        live, cutoff = set(lease_ids), monotonic() - _MEMORY
        for lease_id in self._in_hand.keys() - live:
            self.end(lease_id, "the server has ended it")
        self._finished = {lease: time for lease, time in self._finished.items() if time >= cutoff or lease in live}

    def wake(self) -> None:
        """The server has answered a heartbeat, on which an attempt may be waiting."""
        for attempt in self._in_hand.values():
            attempt.wake()

    def busy_count(self) -> int:
        return sum(attempt.is_busy() for attempt in self._in_hand.values())

    async def stop(self) -> None:
        """Cancels every handler and starts no more. Returns when they have returned, or have had their time to."""
        self._winding_down = Bell()
        for attempt in self._in_hand.values():
            attempt.stop(_STOPPED)
        try:
            if not self._is_idle():
                await self._winding_down.rest(WIND_DOWN)
        finally:
            self.keep_only(())

    def _is_idle(self) -> bool:
        """Whether only stuck handlers are left, if any."""
        return len(self._in_hand) == len(self._session.slots.stuck)

    def _forget(self, lease_id: str) -> None:
        del self._in_hand[lease_id]
        self._finished[lease_id] = monotonic()
        if self._is_idle():
            if self._winding_down:
                self._winding_down.ring()
            self._on_idle()

    def _on_slot_change(self) -> None:
        for attempt in self._waiting:
            attempt.wake()
        if self._stuck_count != len(self._session.slots.stuck):
            self._stuck_count = len(self._session.slots.stuck)
            self._on_stuck_change()
