import asyncio
from math import inf
from time import monotonic

_LEAST_GAP = 0.02
_LONGEST_GAP = 0.2
# The gap is this many round trips, so a busy server gets fewer and larger calls.
_ROUND_TRIPS = 2
# The weight of the latest round trip.
_SMOOTHING = 0.25


class Pacer:
    """Spaces out the times at which a process sends events, so that its tasks share calls."""

    def __init__(self) -> None:
        self._sent_at, self._gap = -inf, _LEAST_GAP
        self._waiting: list[asyncio.Event] = []

    def set_when_due(self, due: asyncio.Event) -> None:
        """Sets all that wait at once, and without delay after a quiet spell."""
        if not self._waiting:
            delay = max(0, self._sent_at + max(self._gap, _LEAST_GAP) - monotonic())
            asyncio.get_running_loop().call_later(delay, self._release)
        self._waiting.append(due)

    def learn(self, round_trip: float) -> None:
        self._gap += _SMOOTHING * (min(_ROUND_TRIPS * round_trip, _LONGEST_GAP) - self._gap)

    def _release(self) -> None:
        waiting, self._waiting, self._sent_at = self._waiting, [], monotonic()
        for due in waiting:
            due.set()
