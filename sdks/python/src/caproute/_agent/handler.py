import asyncio
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from threading import Thread
from traceback import walk_tb
from typing import Any, ParamSpec, Unpack

from caproute._agent.events import Events
from caproute._client import Client
from caproute._errors import CaprouteError, FinalError, RetryLaterError
from caproute._options import DAY, Amounts, DelegateOptions, Requirements, check_keys, duration_of
from caproute._payload import UNSTORABLE, JsonObject, dict_of
from caproute._task import Task, TaskFailedError
from caproute._usage import with_amounts
from caproute._waiting import Value
from caproute.v1.enums import TaskState
from caproute.v1.task_pb2 import Assignment, CompleteTaskRequest

Arguments = ParamSpec("Arguments")

_MOST_ERROR = 4_096


class AgentTask:
    """One attempt at a task, as its handler sees it."""

    def __init__(self, assignment: Assignment, client: Client, events: Events) -> None:
        self.id = assignment.task_id
        self.lease_id = assignment.lease_id
        self.input = dict_of(assignment.input)
        self.requirements = list(assignment.route.required_capabilities)
        self.principal = assignment.route.principal
        self.labels = dict(assignment.labels)
        self.attempt = assignment.attempt
        self.max_attempts = assignment.max_attempts
        self.slot = assignment.slot
        self.fencing_token = assignment.fencing_token
        self.traceparent = assignment.traceparent or None
        self.last_checkpoint = dict_of(assignment.checkpoint) if assignment.HasField("checkpoint") else None
        # For work on another thread, which a cancellation does not reach.
        self.is_over = False
        self._client, self._events = client, events
        self._used: Amounts = {}
        self._threads: set[asyncio.Future[Any]] = set()

    def report_used(self, amounts: Amounts) -> None:
        """Adds to what this attempt has really cost. The sums replace the task's `costs` in quotas with a window."""
        self._used = with_amounts(self._used, amounts)

    async def emit(self, event: Mapping[str, Any]) -> None:
        """Sends an event to the task's watchers. It returns at once, unless the server is falling behind."""
        await self._events.emit(event)

    async def checkpoint(self, value: Mapping[str, Any]) -> None:
        """Stores a value, which the next attempt gets as `last_checkpoint`."""
        await self._events.checkpoint(value)

    async def delegate(
        self, requirements: Requirements, input: Mapping[str, Any] | None = None, **options: Unpack[DelegateOptions]
    ) -> JsonObject:
        """Runs a child task and gives its output. Raises TaskFailedError if it did not succeed."""
        check_keys(options, DelegateOptions.__annotations__)
        child = await self._client.run_task(requirements, input, parent_lease_id=self.lease_id, **options)
        return _unless_failed(child).output

    async def hand_off(
        self, requirements: Requirements, input: Mapping[str, Any] | None = None, **options: Unpack[DelegateOptions]
    ) -> str:
        """Gives the id of a new task that outlives this one's success. Raises TaskFailedError if it is unroutable."""
        check_keys(options, DelegateOptions.__annotations__)
        child = await self._client.dispatch(requirements, input, parent_lease_id=self.lease_id, detach=True, **options)
        return _unless_failed(child).task_id

    async def to_thread(
        self, work: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Like `asyncio.to_thread`, but the attempt keeps its slot until the thread ends, also after a cancellation."""
        outcome: Future[Value] = Future()

        def run() -> None:
            try:
                outcome.set_result(work(*args, **kwargs))
            except StopIteration as error:
                # An asyncio future refuses that one, and would never end.
                outcome.set_exception(RuntimeError(repr(error)))
            except BaseException as error:
                outcome.set_exception(error)

        # Not an executor's thread: those are few, and a stuck one would keep the process from ending.
        Thread(target=copy_context().run, args=(run,), daemon=True).start()
        ended = asyncio.wrap_future(outcome)
        self._threads.add(ended)
        ended.add_done_callback(self._threads.discard)
        return await asyncio.shield(ended)

    async def _join_threads(self) -> None:
        self.is_over = True
        while self._threads:
            with suppress(asyncio.CancelledError):
                await asyncio.wait(self._threads)


Handler = Callable[[AgentTask], Awaitable[Mapping[str, Any]]]


def _unless_failed(task: Task) -> Task:
    if task.state in (TaskState.FAILED, TaskState.CANCELLED, TaskState.UNROUTABLE):
        raise TaskFailedError(task)
    return task


def first_of(error: BaseException) -> BaseException:
    """A TaskGroup wraps the error that ended it in a group, which says nothing."""
    return first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def place_of(error: BaseException) -> str:
    """For the log: the line at which a handler raised it, or called what did in this package."""
    place = ""
    for frame, line in walk_tb(error.__traceback__):
        if not frame.f_globals.get("__name__", "").startswith("caproute."):
            place = f" (at {frame.f_code.co_filename}:{line})"
        elif place:
            break
    return place


def message_of(error: BaseException) -> str:
    """Python's own errors often say little without their type, as in KeyError: 'title'."""
    if isinstance(error, CaprouteError | FinalError | RetryLaterError):
        return str(error) or type(error).__name__
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def failure(error: BaseException | str) -> CompleteTaskRequest:
    text = error if isinstance(error, str) else message_of(error)
    request = CompleteTaskRequest(error=UNSTORABLE.sub("\ufffd", text[:_MOST_ERROR]))
    request.final = isinstance(error, FinalError)
    # The value often comes from a provider's header. The server would refuse one out of bounds, and the error with it.
    pause = getattr(error, "retry_after", None) if isinstance(error, RetryLaterError) else None
    if isinstance(pause, int | float) and pause >= 0:
        request.retry_after.CopyFrom(duration_of(min(pause, DAY)))
    return request
