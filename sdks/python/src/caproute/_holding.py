import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from caproute._errors import CaprouteError, FinalError, LeaseRefusedError, client_closed, lease_lost
from caproute._leases import RELEASE_RETRY, RELEASE_TIMEOUT, Leases
from caproute._options import Amounts, LeaseOptions, Requirements, seconds_of
from caproute._renewal import RENEW_AFTER, Renewal, renewal_timeout
from caproute._tracing import NO_SPAN, active_traceparent, in_span, stated_traceparent
from caproute._usage import with_amounts
from caproute._waiting import this_task
from caproute.v1.enums import LeaseState, Outcome, Result
from caproute.v1.routing_pb2 import LeaseResponse, ReleaseRequest, RenewRequest


class Holding:
    """What a block has while it holds a lease."""

    def __init__(self, lease: LeaseResponse) -> None:
        self.lease = lease
        self._used: Amounts = {}

    def report_used(self, amounts: Amounts) -> None:
        """Adds to what the work has really cost. The sums replace its `costs` in quotas with a window."""
        self._used = with_amounts(self._used, amounts)


@asynccontextmanager
async def hold(leases: Leases, requirements: Requirements, options: LeaseOptions) -> AsyncIterator[Holding]:
    stated = stated_traceparent(options.get("headers"), leases.connection.replicas.headers)
    parent = options.get("traceparent") or stated
    # A delegation that names no trace stays in its parent's, which only the server knows.
    inherits = options.get("parent_lease_id") and not parent and not active_traceparent()
    with NO_SPAN if inherits else in_span("with lease", parent, {}) as annotate:
        async with _held(leases, requirements, options) as holding:
            annotate({"caproute.agent": holding.lease.selected_agent, "caproute.lease.id": holding.lease.lease_id})
            yield holding


@asynccontextmanager
async def _held(leases: Leases, requirements: Requirements, options: LeaseOptions) -> AsyncIterator[Holding]:
    asked = monotonic()
    lease = await leases.lease(requirements, options)
    if lease.outcome != Outcome.GRANTED:
        raise LeaseRefusedError(lease)
    lease_id, ttl, headers = lease.lease_id, seconds_of(lease.ttl), options.get("headers")
    namespace = options.get("namespace") or leases.namespace
    holding, holder = Holding(lease), this_task()
    cancels = holder.cancelling()
    loss: CaprouteError | None = None
    result = Result.UNSPECIFIED
    is_working = was_cancelled = is_revoked = False

    async def renew(timeout: float, retry_for: float = 0) -> None:
        request = RenewRequest(namespace=namespace, lease_id=lease_id, ttl=lease.ttl)
        await leases.renew(request, headers, timeout=timeout, retry_for=retry_for)

    async def confirmed_since() -> float:
        """After a wait, or with an id that may have been used before, only a renewal tells what the lease has left."""
        since, give_up = asked - (ttl if options.get("request_id") else 0), monotonic() + ttl
        while monotonic() - since > ttl * RENEW_AFTER:
            if (since := monotonic()) > give_up:
                raise lease_lost(lease_id, "it could not be renewed before the work began")
            try:
                await renew(renewal_timeout(ttl), ttl)
            except CaprouteError as error:
                raise lease_lost(lease_id, str(error)) from error
        return since

    def on_lost(error: CaprouteError) -> None:
        nonlocal loss, was_cancelled
        if loss is None:
            loss, was_cancelled = error, is_working and holder.cancel(str(error))

    def on_close() -> None:
        on_lost(lease_lost(lease_id, "its client was closed", client_closed()))

    async def release() -> None:
        nonlocal is_revoked
        request = ReleaseRequest(namespace=namespace, lease_id=lease_id, result=result, used=holding._used)
        reply = await leases.release(request, headers, timeout=RELEASE_TIMEOUT, retry_for=min(ttl, RELEASE_RETRY))
        is_revoked = reply.state == LeaseState.REVOKED

    try:
        renewal = Renewal(lease_id, ttl, await confirmed_since(), renew, on_lost)
        leases.on_close.add(on_close)
        is_working = True
        failure: BaseException | None = None
        try:
            yield holding
        except (Exception, asyncio.CancelledError) as error:
            failure = error
        finally:
            is_working = False
            renewal.stop()
            leases.on_close.discard(on_close)
        if was_cancelled:
            holder.uncancel()
        # Work that was told to stop says nothing of the agent, however it ended.
        if holder.cancelling() <= cancels:
            if loss:
                raise loss
            if not isinstance(failure, FinalError | asyncio.CancelledError):
                result = Result.SUCCEEDED if failure is None else Result.FAILED
        if raised := failure or loss:
            raise raised
    finally:
        # A lease that cannot be released expires, which is no reason to hide what became of the work.
        await asyncio.shield(leases.cleanups.add(release()))
    if is_revoked:
        raise lease_lost(lease_id, "it was revoked after its last renewal")
