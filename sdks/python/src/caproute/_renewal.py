import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from caproute._errors import CaprouteError, is_fault, lease_lost
from caproute._waiting import backoff, spawn_untraced

# The part of its TTL after which a lease is renewed.
RENEW_AFTER = 1 / 3


def renewal_timeout(ttl: float) -> float:
    """Leaves time to try another replica after a silent one."""
    return min(ttl / 4, 5)


class Renewal:
    """Renews a lease until it is stopped or lost.

    Its life is counted on the monotonic clock from when a request was sent (`since`), so without `grace` the holder
    gives up no later than the server does, whatever either wall clock says.
    """

    def __init__(
        self,
        lease_id: str,
        ttl: float,
        since: float,
        renew: Callable[[float], Awaitable[object]],
        on_lost: Callable[[CaprouteError], None],
        on_renewed: Callable[[float], None] | None = None,
        grace: float = 0,
    ) -> None:
        self._lease_id, self._ttl, self._grace = lease_id, ttl, grace
        self._renew, self._on_lost, self._on_renewed = renew, on_lost, on_renewed
        self._expiry = since + ttl + grace
        self._is_over = False
        self._under_way: asyncio.Task[None] | None = None
        self._last_failure: CaprouteError | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._at(since + ttl * RENEW_AFTER, self.hurry)

    def hurry(self) -> None:
        """Renews now, unless a renewal is already under way."""
        if not self._is_over and not self._under_way:
            self._at(self._expiry, self._expire)
            self._under_way = spawn_untraced(self._keep_trying())

    def stop(self) -> None:
        """If the lease has run out unnoticed, as behind a blocked event loop, `on_lost` is called first."""
        if monotonic() >= self._expiry:
            self._expire()
        self._end()

    def _at(self, time: float, step: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(time - monotonic(), step)

    def _end(self, loss: CaprouteError | None = None) -> None:
        if self._is_over:
            return
        self._is_over = True
        for pending in (self._timer, self._under_way):
            if pending:
                pending.cancel()
        if loss:
            self._on_lost(loss)

    def _expire(self) -> None:
        self._end(lease_lost(self._lease_id, "it could not be renewed before its expiry", self._last_failure))

    async def _keep_trying(self) -> None:
        failures = 0
        while (sent := monotonic()) < self._expiry:
            try:
                await self._renew(renewal_timeout(self._ttl))
            except CaprouteError as error:
                if not is_fault(error):
                    return self._end(lease_lost(self._lease_id, str(error), error))
                self._last_failure = error
                await asyncio.sleep(min(backoff(failures), self._ttl / 10))
                failures += 1
                continue
            self._expiry, self._under_way, self._last_failure = sent + self._ttl + self._grace, None, None
            self._at(sent + self._ttl * RENEW_AFTER, self.hurry)
            if self._on_renewed:
                self._on_renewed(sent)
            return
