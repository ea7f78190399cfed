from collections.abc import Callable
from math import inf
from time import monotonic

from caproute._agent.session import Session
from caproute._errors import CaprouteError
from caproute._options import DAY, seconds_of
from caproute._renewal import Renewal
from caproute.v1.routing_pb2 import RenewRequest
from caproute.v1.task_pb2 import Assignment

# The most time that a cancelled handler is given to stop before another attempt can start.
WIND_DOWN = 1.0


def _margin_of(span: float) -> float:
    return max(0, min(span / 10, WIND_DOWN))


class Tenure:
    """Keeps an assignment's lease renewed, and knows for how long the task is certainly this agent's."""

    def __init__(
        self,
        session: Session,
        assignment: Assignment,
        on_renewed: Callable[[], None],
        on_lost: Callable[[CaprouteError], None],
    ) -> None:
        self._presence, self._settings, self._assignment = session.presence, session.settings, assignment
        received = monotonic()
        self._ttl = ttl = seconds_of(assignment.ttl)
        is_last = assignment.attempt >= assignment.max_attempts
        self._grace = session.settings.outage_grace if is_last else 0
        self._has_timeout = assignment.HasField("timeout_time")
        self._timeout_margin = 0 if is_last else _margin_of(self._presence.earliest(assignment.timeout_time) - received)
        expires, times_out = seconds_of(assignment.expire_time), seconds_of(assignment.timeout_time)
        self._lasts_until_timeout = self._has_timeout and expires >= times_out
        # No later than the grant or the last renewal. An assignment may have spent any time on its way here.
        self._confirmed = self._presence.earliest(assignment.expire_time) - ttl

        def renewed(sent: float) -> None:
            self._confirmed = sent
            on_renewed()

        request = RenewRequest(namespace=session.settings.namespace, lease_id=assignment.lease_id)
        self.renewal = Renewal(
            assignment.lease_id,
            ttl,
            received if self._lasts_until_timeout else max(self._confirmed, received - ttl),
            lambda timeout: session.client._leases.renew(request, timeout=timeout, retry_for=0),
            on_lost,
            renewed,
            # Only the handler has to stop in time. A server that returns from an outage still takes its result.
            grace=DAY,
        )

    def confirm(self) -> None:
        """Renews now if the agent may have been offline since the last renewal."""
        if self._presence.lapsed_since(self._confirmed):
            self.renewal.hurry()

    def is_safe_to_start(self) -> bool:
        """Whether the lease is certainly live, with enough of it left to begin the work."""
        return monotonic() < min(self._lease_end() - self._ttl / 2, self._touch_lost_at(), self.timeout_at())

    def timeout_at(self) -> float:
        if not self._has_timeout:
            return inf
        return self._presence.earliest(self._assignment.timeout_time) - self._timeout_margin

    def cut_off_at(self) -> float:
        """When the handler has to stop, unless the server answers before."""
        return self._touch_lost_at() + self._grace

    def _lease_end(self) -> float:
        return inf if self._lasts_until_timeout else self._confirmed + self._ttl

    def _touch_lost_at(self) -> float:
        online = self._presence.online_until(self._confirmed) - _margin_of(self._settings.heartbeat_ttl)
        return min(self._lease_end() - _margin_of(self._ttl), online)
