import asyncio
from collections.abc import Callable
from time import monotonic
from typing import Any, Generic

from caproute._errors import CaprouteError, Code
from caproute._options import Headers
from caproute._replicas import Reply
from caproute._rpc import Request, UnaryCall
from caproute._waiting import retrying, spawn, spawn_untraced

_MOST_REQUESTS = 1_000
_MOST_BYTES = 4 * 1024 * 1024 - 1_024


class Batching(Generic[Request, Reply]):
    """Sends together the calls of one pass of the event loop that share a timeout. They must be safe to repeat.

    Nothing waits for a batch in flight, so one that is stuck on a silent replica holds up no renewal.
    """

    def __init__(
        self,
        one: UnaryCall[Request, Reply],
        many: UnaryCall[Any, Any],
        on_round_trip: Callable[[float], None] = lambda _: None,
        **batch_fields: object,
    ) -> None:
        self._on_round_trip = on_round_trip
        self._one = one
        self._many = many
        self._connection = one.connection
        self._batch_fields = {"namespace": one.connection.namespace, **batch_fields}
        self._gathering: dict[float, list[tuple[Request, asyncio.Future[Reply]]]] = {}

    async def __call__(
        self,
        request: Request,
        headers: Headers | None = None,
        *,
        timeout: float | None = None,
        retry_for: float | None = None,
    ) -> Reply:
        limit = timeout or self._connection.timeout
        shares = not headers and getattr(request, "namespace", "") == self._connection.namespace
        return await retrying(
            lambda: self._join(request, limit) if shares else self._one.once(request, limit, headers),
            self._connection.retry_for if retry_for is None else retry_for,
        )

    def _join(self, request: Request, timeout: float) -> asyncio.Future[Reply]:
        loop = asyncio.get_running_loop()
        if not self._gathering:
            loop.call_soon(self._flush)
        reply: asyncio.Future[Reply] = loop.create_future()
        self._gathering.setdefault(timeout, []).append((request, reply))
        return reply

    def _flush(self) -> None:
        gathered, self._gathering = self._gathering, {}
        for timeout, members in gathered.items():
            start = total = 0
            for at, (request, _) in enumerate(members):
                size = request.ByteSize() + 8
                if at - start == _MOST_REQUESTS or (at > start and total + size > _MOST_BYTES):
                    spawn_untraced(self._send(members[start:at], timeout))
                    start, total = at, 0
                total += size
            spawn_untraced(self._send(members[start:], timeout))

    async def _send(self, batch: list[tuple[Request, asyncio.Future[Reply]]], timeout: float) -> None:
        outcomes: list[Reply | Exception]
        started = monotonic()
        try:
            if len(batch) == 1:
                outcomes = [await self._one.once(batch[0][0], timeout)]
            else:
                whole = self._many.rpc.request(requests=[request for request, _ in batch], **self._batch_fields)
                outcomes = [_outcome_of(result) for result in (await self._many.once(whole, timeout)).results]
        except Exception as error:
            if len(batch) > 1 and _is_too_large(error):
                spawn(self._send(batch[: len(batch) // 2], timeout))
                spawn(self._send(batch[len(batch) // 2 :], timeout))
                return
            outcomes = [error] * len(batch)
        self._on_round_trip(monotonic() - started)
        for at, (_, reply) in enumerate(batch):
            if not reply.done():
                settle(reply, outcomes[at] if at < len(outcomes) else _no_result())


def settle(future: asyncio.Future[Reply], outcome: Reply | Exception) -> None:
    if isinstance(outcome, Exception):
        future.set_exception(outcome)
    else:
        future.set_result(outcome)


def _no_result() -> CaprouteError:
    return CaprouteError(Code.INTERNAL, "CALL_FAILED", "the batch's reply has no result for this request")


def _outcome_of(result: Any) -> Any:
    if result.HasField("error"):
        return CaprouteError(Code(result.error.code), result.error.reason, result.error.message, result.error.metadata)
    return result.response if result.HasField("response") else _no_result()


def _is_too_large(error: Exception) -> bool:
    """Whether smaller batches may fare better, since the server has lower limits."""
    if not isinstance(error, CaprouteError) or error.reason == "OVERLOADED":
        return False
    return error.code in (Code.INVALID_ARGUMENT, Code.RESOURCE_EXHAUSTED)
