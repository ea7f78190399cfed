import asyncio
from contextlib import aclosing
from time import monotonic

from caproute._batching import settle
from caproute._errors import CaprouteError, Code, is_fault
from caproute._options import Headers, duration_of
from caproute._waiting import backoff, spawn_untraced
from caproute.v1.services import TaskService
from caproute.v1.task_pb2 import Task, WatchResultsRequest

# Short enough for a proxy's idle timeout, and to notice a silent replica.
_STREAM = 20.0
# Streams end at the same times, and what is left of them goes on together after this long.
_REGROUP = 0.025
_MOST_IDS = 1_000
# On its other streams, the server speaks at least every 10 s.
SILENCE = 15.0

_Wait = tuple[str, asyncio.Future[Task]]


def should_reopen(error: CaprouteError) -> bool:
    """A proxy can end a stream in a way that reads as an answer which is not caproute's."""
    return is_fault(error) or error.reason == "CALL_FAILED"


class Results:
    """Waits for tasks to end, through any outage. The waits that begin together share a stream."""

    def __init__(self, tasks: TaskService, timeout: float, namespace: str = "", headers: Headers | None = None) -> None:
        self._tasks, self._timeout, self._namespace, self._headers = tasks, timeout, namespace, headers
        self._gathered: list[_Wait] = []
        self._failures = 0

    def of(self, task_id: str) -> asyncio.Future[Task]:
        result: asyncio.Future[Task] = asyncio.get_running_loop().create_future()
        self._gather([(task_id, result)], 0)
        return result

    def _gather(self, waits: list[_Wait], pause: float) -> None:
        if waits and not self._gathered:
            asyncio.get_running_loop().call_later(pause, self._flush)
        self._gathered += waits

    def _flush(self) -> None:
        waits, self._gathered = _open(self._gathered), []
        for start in range(0, len(waits), _MOST_IDS):
            self._begin(waits[start : start + _MOST_IDS])

    def _begin(self, waits: list[_Wait]) -> None:
        following = spawn_untraced(self._follow(waits))
        left = len(waits)

        def on_done(result: asyncio.Future[Task]) -> None:
            nonlocal left
            left -= 1
            if left == 0 and result.cancelled():
                following.cancel()

        def forget(_: object) -> None:
            for _, result in waits:
                result.remove_done_callback(on_done)

        for _, result in waits:
            result.add_done_callback(on_done)
        following.add_done_callback(forget)

    async def _follow(self, waits: list[_Wait]) -> None:
        pause = _REGROUP
        try:
            await self._listen(waits)
        except CaprouteError as error:
            # The server takes fewer at once, or one result spoils the others.
            if error.reason in ("INVALID_FIELD", "UNREADABLE") and len(waits) > 1:
                self._begin(waits[: len(waits) // 2])
                return self._begin(waits[len(waits) // 2 :])
            if should_reopen(error):
                pause = backoff(self._failures)
                self._failures += 1
            else:
                for _, result in _open(waits):
                    result.set_exception(error)
        self._gather(_open(waits), pause)

    async def _listen(self, waits: list[_Wait]) -> None:
        by_id: dict[str, list[_Wait]] = {}
        for wait in waits:
            by_id.setdefault(wait[0], []).append(wait)
        seconds = _STREAM - monotonic() % _STREAM
        request = WatchResultsRequest(namespace=self._namespace, task_ids=list(by_id), max_wait=duration_of(seconds))
        stream = self._tasks.watch_results(request, headers=self._headers, timeout=seconds + self._timeout)
        async with aclosing(stream):
            async for reply in stream:
                self._failures = 0
                outcomes: dict[str, Task | Exception] = {task.task_id: task for task in reply.tasks}
                outcomes |= {task_id: _not_found(task_id) for task_id in reply.unknown_task_ids}
                for task_id, outcome in outcomes.items():
                    for _, result in _open(by_id.get(task_id, [])):
                        settle(result, outcome)


def _open(waits: list[_Wait]) -> list[_Wait]:
    return [wait for wait in waits if not wait[1].done()]


def _not_found(task_id: str) -> CaprouteError:
    message = f"task {task_id} does not exist, or is not yours"
    return CaprouteError(Code.NOT_FOUND, "TASK_NOT_FOUND", message, {"taskId": task_id})
