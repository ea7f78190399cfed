"""A token that changes: the last good answer of a function, which all of a client's calls share."""

import asyncio
import inspect
import os
import re
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from math import inf
from pathlib import Path
from time import monotonic

from caproute._errors import CaprouteError, Code, invalid
from caproute._waiting import spawn_untraced

TokenFunction = Callable[[], str | Awaitable[str]]
Token = str | TokenFunction

_ASK_EVERY = 1.0
# A function whose clock is behind the server's gives an expired token for a moment longer.
_LATE = 2.0
_LATE_REST = 0.25
_MOST_THREADS = 4
_MOST_BYTES = 65_536


def is_token(text: object) -> bool:
    return isinstance(text, str) and bool(re.fullmatch("[!-~]+", text))


def _no_token(problem: str, code: Code = Code.UNAUTHENTICATED) -> CaprouteError:
    return CaprouteError(code, "TOKEN_UNAVAILABLE", problem)


def token_from_environment() -> Token | None:
    token, path = os.environ.get("CAPROUTE_TOKEN"), os.environ.get("CAPROUTE_TOKEN_FILE")
    if token and path:
        raise invalid("token", "is unclear: CAPROUTE_TOKEN and CAPROUTE_TOKEN_FILE are both set; unset one")
    if not path:
        return token or None
    # The errors leave the path out, since a token may have been given in its place.
    file, name = Path(path), "the file of CAPROUTE_TOKEN_FILE"

    def read() -> str:
        try:
            fits = file.stat().st_size <= _MOST_BYTES and file.is_file()
            text = file.read_text("utf-8-sig", "replace").strip() if fits else ""
        except OSError as error:
            raise _no_token(f"{name} cannot be read ({error.strerror})") from None
        if not is_token(text):
            raise _no_token(f"{name} holds no token; give a regular file with the token alone, without Bearer")
        return text

    return read


class TokenSource:
    def __init__(self, give: TokenFunction, timeout: float, retry_for: float) -> None:
        # The other half is left for the call.
        self._give, self._limit, self._retry_for = give, timeout / 2, retry_for
        self._token = ""
        self._asked_at = -inf
        self._asking: asyncio.Task[str] | None = None
        self._refused, self._refused_at = "", 0.0
        self._threads = threading.Semaphore(_MOST_THREADS)

    async def current(self) -> str:
        """Waits only for the first token, so that a slow function holds up no renewal."""
        if not self._token:
            if problem := await asyncio.shield(self._ask()):
                raise _no_token(problem)
        elif self._is_stale():
            self._ask()
        return self._token

    async def replace(self, refused: str, *, has_expired: bool) -> str | None:
        """Another token than the one that the server refused, if there is one."""
        if self._token == refused and self._refused != refused:
            self._refused, self._refused_at = refused, monotonic()
            # An answer that is under way may date from before the refusal.
            if self._asking:
                await asyncio.shield(self._asking)
        while True:
            problem = await asyncio.shield(self._ask()) if self._token == refused or self._is_stale() else ""
            if self._token != refused:
                return self._token
            seconds = monotonic() - self._refused_at
            if problem:
                # For a while it counts as an outage, which agents and calls that are safe to repeat sit out.
                code = Code.UNAVAILABLE if seconds < self._retry_for else Code.UNAUTHENTICATED
                raise _no_token(f"the token was refused, and {problem}", code)
            if not has_expired or seconds >= _LATE:
                return None
            # Calls that were refused together wake together, and share an answer.
            await asyncio.sleep(_LATE_REST - seconds % _LATE_REST)

    def _is_stale(self) -> bool:
        return monotonic() - self._asked_at >= _ASK_EVERY

    def _ask(self) -> asyncio.Task[str]:
        """Its result is what went wrong, if anything."""
        self._asking = self._asking or spawn_untraced(self._ask_in_time())
        return self._asking

    async def _ask_in_time(self) -> str:
        try:
            async with asyncio.timeout(self._limit) as limit:
                answer = self._give() if inspect.iscoroutinefunction(self._give) else await self._in_thread()
                text = await answer if inspect.isawaitable(answer) else answer
            if not (isinstance(text, str) and is_token(text.strip())):
                return "the token function gave no token; return it alone, as text and without Bearer"
            self._token = text.strip()
            return ""
        except Exception as error:
            if limit.expired():
                return f"the token function did not answer in {self._limit:g} s"
            if isinstance(error, CaprouteError) and error.reason == "TOKEN_UNAVAILABLE":
                return str(error)
            # It may quote a token, so long words are left out.
            told = str(error).replace(self._token, "…") if self._token else str(error)
            return f"the token function failed: {type(error).__name__}: " + re.sub(r"[\w+=-]{20,}", "…", told)
        finally:
            self._asking, self._asked_at = None, monotonic()

    def _in_thread(self) -> Awaitable[object]:
        """A daemon, since a function that hangs in the loop's own executor would keep the program from ending."""
        if not self._threads.acquire(blocking=False):
            raise _no_token(f"the token function has not returned from its last {_MOST_THREADS} calls")
        answer: Future[object] = Future()
        answer.set_running_or_notify_cancel()

        def run() -> None:
            try:
                answer.set_result(self._give())
            except Exception as error:
                answer.set_exception(error)
            finally:
                self._threads.release()

        threading.Thread(target=run, name="caproute token", daemon=True).start()
        return asyncio.wrap_future(answer)
