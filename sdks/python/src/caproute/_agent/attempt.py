import asyncio
from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import monotonic
from typing import Literal

from caproute._agent.events import Events
from caproute._agent.handler import AgentTask, failure, first_of, place_of
from caproute._agent.session import Session
from caproute._agent.tenure import Tenure
from caproute._errors import CaprouteError, Code
from caproute._options import seconds_of
from caproute._payload import struct_of
from caproute._tracing import in_span
from caproute._usage import canonical
from caproute._waiting import Bell, deliver, spawn, this_task
from caproute.v1.task_pb2 import AppendTaskEventsRequest, Assignment, CompleteTaskRequest, DeclineTaskRequest

# Keeps an assignment that the server hands straight back from going round in a hot loop.
_LEAST_WAIT = 0.25
_LONGEST_WAIT = 10.0
# Below the shortest timeout, so that an assignment which waits for the slot can be given back before it times out.
_STUCK_AFTER = 0.75
_LOST_TOUCH = "its agent lost touch with the server"


class Attempt:
    """One assignment, from its arrival until its handler has returned and the server has been told."""

    def __init__(
        self, session: Session, assignment: Assignment, waiting: set["Attempt"], on_slot_change: Callable[[], None]
    ) -> None:
        """It is in `waiting` while it cannot start. `on_slot_change` is called when its handler is stuck or returns."""
        self._waiting = waiting
        self._session, self._assignment, self._on_slot_change = session, assignment, on_slot_change
        self._log, self._task_id = session.settings.log, assignment.task_id
        self._bell = Bell()
        self._tenure = Tenure(session, assignment, self._bell.ring, lambda error: self.end(str(error)))
        self._phase: Literal["waiting", "running", "recording", "leaving"] = "waiting"
        # Why the handler was told to stop, which can be while the lease is still live.
        self._stopped: str | None = None
        self._is_over = False
        self._task: AgentTask | None = None
        self._timer: asyncio.TimerHandle | None = None
        self.running = spawn(self._start_or_decline())
        self.running.add_done_callback(lambda _: self.end("its handler has returned"))

    def is_busy(self) -> bool:
        """Whether it has a handler at work, or a handler's result that is not recorded yet."""
        return self._phase == "recording" or (self._phase == "running" and self._stopped is None)

    def wake(self) -> None:
        """Looks again at whether it can start."""
        self._tenure.confirm()
        self._bell.ring()

    def stop(self, reason: str) -> None:
        """Cancels its handler, or gives it back if none has started. A result that is ready is still recorded."""
        if self._stopped is not None:
            return
        self._stopped = reason
        self._bell.ring()
        if self._phase == "running" and self._task:
            self._task.is_over = True
            self._session.slots.cancelled.add(self._task_id)
            self._after(_STUCK_AFTER, self._on_stuck)
            self.running.cancel(reason)

    def end(self, reason: str) -> None:
        """Its lease has ended, so there is nothing more to tell the server."""
        if self._is_over:
            return
        self._is_over = True
        self._tenure.renewal.stop()
        self.stop(reason)
        if self._phase != "running":
            self.running.cancel()

    async def _start_or_decline(self) -> None:
        received = monotonic()
        while not self._is_over:
            # Nothing may be awaited between this check and the handler's start.
            if self._stopped is None and self._session.slots.admits(self._task_id) and self._tenure.is_safe_to_start():
                return await self._handle()
            if self._should_decline(monotonic() - received):
                return await self._decline()
            self._tenure.confirm()
            self._waiting.add(self)
            try:
                await self._bell.rest(_LEAST_WAIT)
            finally:
                self._waiting.remove(self)

    def _should_decline(self, waited: float) -> bool:
        slots, presence, assignment = self._session.slots, self._session.presence, self._assignment
        if waited < _LEAST_WAIT:
            return False
        if self._stopped is not None:
            return True
        if slots.admits(self._task_id):
            return False
        # With a slot free, a task that waits for its own earlier handler may be handed straight back, so it is offered
        # to others only now and then. Giving it back would restart a timeout, which then could never end it.
        longest = inf if assignment.HasField("timeout_time") else min(seconds_of(assignment.ttl), _LONGEST_WAIT)
        return presence.draining or slots.looks_full(presence.stuck_count) or waited >= longest

    async def _handle(self) -> None:
        session = self._session
        events = Events(self._append, session.pacer, session.settings.max_output_bytes)
        self._task = task = AgentTask(self._assignment, session.client, events)
        self._phase = "running"
        session.slots.taken.add(self._task_id)
        self._cut_off_in_time()
        try:
            completion = await self._completion_of(task, events)
        finally:
            events.close()
            await task._join_threads()
            self._after(inf, self._on_stuck)
            session.slots.free(self._task_id)
            self._phase = "recording" if self._stopped is None else "leaving"
            self._on_slot_change()
        if self._stopped is not None:
            self._log(f"task {self._task_id} was stopped: {self._stopped}")
            # After an outage the lease may still be live, and the task would wait for it to run out.
            if self._stopped != _LOST_TOUCH or self._is_over:
                return
            completion = failure(f"{session.settings.declaration.name} lost touch with the server")
        await self._complete(completion, task)

    async def _completion_of(self, task: AgentTask, events: Events) -> CompleteTaskRequest:
        """Whatever goes wrong in a handler is its task's result."""
        settings = self._session.settings
        pattern = self._assignment.matched_capabilities[0]
        try:
            try:
                if not (handler := self._session.capabilities.handlers.get(canonical(pattern))):
                    return failure(f"{settings.declaration.name} has no handler for {pattern}")
                attributes: dict[str, str | int] = {
                    "caproute.agent": settings.declaration.name,
                    "caproute.task.id": task.id,
                    "caproute.lease.id": task.lease_id,
                    "caproute.attempt": task.attempt,
                }
                with in_span(f"handle {pattern}", self._assignment.traceparent, attributes, arrived=True):
                    returned = await handler(task)
                output = struct_of(returned, "output", settings.max_output_bytes)
            except Exception:
                # Its watchers get what it emitted before it failed.
                if self._stopped is None:
                    with suppress(CaprouteError):
                        await events.flush()
                raise
            # A success with events missing is none.
            if self._stopped is None:
                await events.flush()
            return CompleteTaskRequest(output=output)
        except (Exception, asyncio.CancelledError) as error:
            # The event loop is ending.
            if self._stopped is None and this_task().cancelling() and not isinstance(error, Exception):
                raise
            cause = first_of(error)
            completion = failure(cause)
            if self._stopped is None:
                self._log(f"task {task.id} failed: {completion.error}{place_of(cause)}")
            return completion

    async def _append(self, request: AppendTaskEventsRequest) -> None:
        request.namespace, request.lease_id = self._session.settings.namespace, self._assignment.lease_id
        await self._session.append(request)

    def _after(self, seconds: float, step: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None if seconds == inf else asyncio.get_running_loop().call_later(seconds, step)

    def _cut_off_in_time(self) -> None:
        timeout, lost = self._tenure.timeout_at(), self._tenure.cut_off_at()
        left = min(timeout, lost) - monotonic()
        # Never from within the attempt's own task, where the cancellation could outlast the handler.
        if left > 0 or self._timer is None:
            self._after(left, self._cut_off_in_time)
        else:
            self.stop("it ran into its timeout" if timeout <= lost else _LOST_TOUCH)

    def _on_stuck(self) -> None:
        self._log(f"the handler of task {self._task_id} ignores its cancellation, and keeps its slot until it returns")
        self._session.slots.stuck.add(self._task_id)
        self._tenure.renewal.stop()
        self._on_slot_change()

    async def _complete(self, completion: CompleteTaskRequest, task: AgentTask) -> None:
        completion.namespace, completion.lease_id = self._session.settings.namespace, task.lease_id
        completion.used.update(task._used)
        if refusal := await deliver(self._session.complete, completion):
            if completion.HasField("output") and refusal.code in (Code.INVALID_ARGUMENT, Code.RESOURCE_EXHAUSTED):
                self._log(f"the output of task {task.id} was refused: {refusal}")
                return await self._complete(failure(f"the output was refused: {refusal}"), task)
            self._log(f"the result of task {task.id} was refused: {refusal}")

    async def _decline(self) -> None:
        self._log(f"task {self._task_id} cannot start here; giving it back")
        request = DeclineTaskRequest(lease_id=self._assignment.lease_id)
        if refusal := await deliver(self._session.client.tasks.decline_task, request):
            self._log(f"task {self._task_id} could not be given back: {refusal}")
