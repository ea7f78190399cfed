from math import inf
from time import monotonic

from google.protobuf.timestamp_pb2 import Timestamp

from caproute._options import seconds_of


class Presence:
    """What the answered heartbeats prove about the server's clock and its view of this agent. Times are monotonic."""

    def __init__(self, heartbeat_ttl: float) -> None:
        self._ttl = heartbeat_ttl
        self._offset = -inf
        self._expiry: float | None = None
        self._lapse_start = self._lapse_end = -inf
        # The latest report that the server has acknowledged.
        self.draining = False
        self.stuck_count = 0

    def acknowledge(self, sent: float, expire_time: Timestamp, draining: bool, stuck_count: int) -> None:
        """The server has answered a registration or heartbeat that was sent at `sent`."""
        now = monotonic()
        server_time = seconds_of(expire_time) - self._ttl
        least, most = sent - server_time, now - server_time
        # A slow call must not spoil what a quick one showed, unless it proves that the server's clock has moved ahead.
        self._offset = least if self._offset > most else max(self._offset, least)
        # A late heartbeat succeeds like any other, but brings back only the agent, and not its leases.
        if self._expiry is not None and now >= self._expiry:
            self._lapse_start, self._lapse_end = self._expiry, now
        self._expiry, self.draining, self.stuck_count = sent + self._ttl, draining, stuck_count

    def earliest(self, server_time: Timestamp) -> float:
        """A moment no later than the one at which the server's clock reads that. Neither wall clock has to be right."""
        return seconds_of(server_time) + self._offset

    def lapsed_since(self, time: float) -> bool:
        """Whether the agent may have been offline, which ends its leases, between `time` and its latest heartbeat."""
        return time < self._lapse_end

    def online_until(self, time: float) -> float:
        """Until when an agent that was online at `time` certainly stays so without a break."""
        if self.lapsed_since(time):
            return self._lapse_start
        return -inf if self._expiry is None else self._expiry
