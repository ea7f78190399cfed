"""Sends a function's token, and repeats a refused call once with another."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from copy import copy
from time import monotonic
from typing import Any

from google.protobuf.message import Message

from caproute._errors import CaprouteError, Code, TokenReplacedError, client_closed
from caproute._options import Headers, duration_of, wait_of
from caproute._replicas import Replicas, Reply, checked_headers
from caproute._token import TokenSource

# A call that was held this long had been let in, so its token was good at first.
_HELD = 0.25


def _bearing(token: str, headers: Headers | None) -> Headers:
    return {"authorization": f"Bearer {token}", **(headers or {})}


class ReplicasWithToken(Replicas):
    def __init__(
        self, url: str | Sequence[str], source: TokenSource, ca: str | bytes | None, headers: Headers | None
    ) -> None:
        super().__init__(url, None, ca, headers)
        self._source = source

    async def unary(
        self, path: str, request: Message, reply: type[Reply], timeout: float, headers: Headers | None
    ) -> Reply:
        """A wait goes on for what is left of it, through any number of tokens."""
        token, is_repeat = await self._current(), False
        began, wait, spent = monotonic(), wait_of(path, request), 0.0
        while True:
            sent = monotonic()
            try:
                return await super().unary(path, request, reply, max(0.001, timeout - spent), _bearing(token, headers))
            except CaprouteError as error:
                was_held = sent - began < wait and monotonic() - sent >= _HELD
                if is_repeat and not was_held:
                    raise
                token, is_repeat = await self._successor(error, token, headers), True
            if wait:
                spent = min(wait, monotonic() - began)
                rest: Any = copy(request)
                rest.max_wait.CopyFrom(duration_of(wait - spent))
                request = rest

    async def stream(
        self,
        path: str,
        request: Message,
        reply: type[Reply],
        timeout: float | None,
        silence: float | None,
        headers: Headers | None,
    ) -> AsyncGenerator[Reply, None]:
        """One that was under way ends with a TokenReplacedError, since only its reader knows where to resume."""
        token, is_repeat, has_answered = await self._current(), False, False
        while True:
            sent = monotonic()
            stream = super().stream(path, request, reply, timeout, silence, _bearing(token, headers))
            try:
                async with aclosing(stream):
                    async for message in stream:
                        has_answered = True
                        yield message
                return
            except CaprouteError as error:
                was_open = has_answered or (monotonic() - sent >= _HELD and error.reason == "TOKEN_EXPIRED")
                if is_repeat and not was_open:
                    raise
                token, is_repeat = await self._successor(error, token, headers), True
                if was_open:
                    raise TokenReplacedError(error.code, error.reason, str(error), error.metadata) from None

    async def _current(self) -> str:
        if self.is_closed:
            raise client_closed()
        return await self._source.current()

    async def _successor(self, error: CaprouteError, token: str, headers: Headers | None) -> str:
        """Raises the error, unless it is a refusal that another token may mend."""
        if error.code != Code.UNAUTHENTICATED or "authorization" in checked_headers(headers):
            raise error
        fresh = await self._source.replace(token, has_expired=error.reason == "TOKEN_EXPIRED")
        if fresh is None:
            raise error
        return fresh
