"""Streams that resume from their last cursor."""

import asyncio
import inspect
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from typing import TypeVar

from caproute._errors import CaprouteError, Code, client_closed, is_fault
from caproute._options import Headers
from caproute._payload import dict_of
from caproute._results import SILENCE, should_reopen
from caproute._rpc import StreamCall
from caproute._task import TaskUpdate, task_from
from caproute._waiting import backoff
from caproute.v1.audit_pb2 import Change, WatchRequest, WatchResponse
from caproute.v1.services import AuditService, TaskService
from caproute.v1.task_pb2 import WatchTaskRequest, WatchTaskResponse

Request = TypeVar("Request", WatchRequest, WatchTaskRequest)
Reply = TypeVar("Reply", WatchResponse, WatchTaskResponse)


def _can_resume(error: CaprouteError, has_answered: bool) -> bool:
    if is_fault(error) or error.reason == "WATCHER_TOO_SLOW":
        return True
    return has_answered and should_reopen(error) and error.code not in (Code.UNAUTHENTICATED, Code.PERMISSION_DENIED)


async def _resuming(
    call: StreamCall[Request, Reply], request: Request, headers: Headers | None, *, is_endless: bool = False
) -> AsyncGenerator[Reply, None]:
    """Opens the stream again whenever it breaks or falls silent. The end of an endless one is a proxy's."""
    failures, has_answered = 0, False
    while True:
        try:
            async with aclosing(call(request, headers=headers, silence=SILENCE)) as stream:
                async for reply in stream:
                    # A server that greets each stream and then fails is not called ever faster.
                    if reply.cursor != request.after:
                        failures = 0
                    has_answered, request.after = True, reply.cursor
                    yield reply
            if not is_endless:
                return
        except CaprouteError as error:
            if not _can_resume(error, has_answered):
                raise
        await asyncio.sleep(backoff(failures))
        failures += 1


async def task_updates(
    tasks: TaskService, request: WatchTaskRequest, headers: Headers | None
) -> AsyncGenerator[TaskUpdate, None]:
    async with aclosing(_resuming(tasks.watch_task, request, headers)) as replies:
        async for reply in replies:
            if reply.HasField("event"):
                yield TaskUpdate(reply.cursor, reply.attempt, event=dict_of(reply.event))
            elif reply.HasField("task"):
                yield TaskUpdate(reply.cursor, reply.attempt, task=task_from(reply.task))
                if reply.task.HasField("end_time"):
                    return


async def changes(
    audit: AuditService, request: WatchRequest, headers: Headers | None, on_cursor: Callable[[str], object] | None
) -> AsyncGenerator[Change, None]:
    async with aclosing(_resuming(audit.watch, request, headers, is_endless=True)) as replies:
        async for reply in replies:
            for change in reply.changes:
                yield change
                if audit.watch.connection.replicas.is_closed:
                    raise client_closed()
            if on_cursor and inspect.isawaitable(stored := on_cursor(reply.cursor)):
                await stored
