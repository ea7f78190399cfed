"""Pauses, retries, and tasks that run in the background."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Coroutine
from time import monotonic
from typing import Any, TypeVar

from caproute._errors import CaprouteError, is_fault, is_transient
from caproute._tracing import untraced

Value = TypeVar("Value")

# The event loop holds its tasks only weakly.
_running: set[asyncio.Task[Any]] = set()


def spawn(work: Coroutine[Any, Any, Value]) -> asyncio.Task[Value]:
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_running.discard)
    return task


def spawn_untraced(work: Coroutine[Any, Any, Value]) -> asyncio.Task[Value]:
    with untraced():
        return spawn(work)


def this_task() -> asyncio.Task[Any]:
    task = asyncio.current_task()
    if task is None:
        raise RuntimeError("caproute must be called from an asyncio task")
    return task


def backoff(failures: int) -> float:
    """A random pause that grows with each failure, so that callers who failed together do not return together."""
    return min(0.025 * (1 << min(failures, 6)), 1) * random.uniform(0.5, 1)


async def retrying(attempt: Callable[[], Awaitable[Value]], seconds: float) -> Value:
    """Repeats `attempt` after transient failures, starting none later than `seconds` from now."""
    until = monotonic() + seconds
    failures = 0
    while True:
        try:
            return await attempt()
        except CaprouteError as error:
            pause = backoff(failures)
            if not is_transient(error) or monotonic() + pause >= until:
                raise
        failures += 1
        await asyncio.sleep(pause)


async def deliver(call: Callable[[Value], Awaitable[object]], request: Value) -> CaprouteError | None:
    """Repeats a call until the server has answered, or until it is cancelled. Returns the refusal, if any."""
    failures = 0
    while True:
        try:
            await call(request)
            return None
        except CaprouteError as error:
            if not is_fault(error):
                return error
        await asyncio.sleep(backoff(failures))
        failures += 1


class Bell:
    """Wakes one loop from its rest. A ring while the loop is busy cuts its next rest short."""

    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def ring(self) -> None:
        self._rung.set()

    async def rest(self, seconds: float) -> None:
        timer = asyncio.get_running_loop().call_later(seconds, self.ring)
        try:
            await self._rung.wait()
        finally:
            timer.cancel()
            self._rung.clear()
