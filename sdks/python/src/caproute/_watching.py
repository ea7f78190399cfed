import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from caproute._errors import CaprouteError, is_fault
from caproute._options import Headers
from caproute._payload import dict_of
from caproute._results import SILENCE, should_reopen
from caproute._task import TaskUpdate, task_from
from caproute._waiting import backoff
from caproute.v1.services import TaskService
from caproute.v1.task_pb2 import WatchTaskRequest


async def watch(
    tasks: TaskService, request: WatchTaskRequest, headers: Headers | None
) -> AsyncGenerator[TaskUpdate, None]:
    failures, has_answered = 0, False
    while True:
        try:
            async with aclosing(tasks.watch_task(request, headers=headers, silence=SILENCE)) as stream:
                async for reply in stream:
                    failures, has_answered, request.after = 0, True, reply.cursor
                    if reply.HasField("event"):
                        yield TaskUpdate(reply.cursor, reply.attempt, event=dict_of(reply.event))
                    elif reply.HasField("task"):
                        yield TaskUpdate(reply.cursor, reply.attempt, task=task_from(reply.task))
                        if reply.task.HasField("end_time"):
                            break
            return
        except CaprouteError as error:
            if not (should_reopen(error) if has_answered else is_fault(error)):
                raise
        await asyncio.sleep(backoff(failures))
        failures += 1
