import asyncio
from collections.abc import Callable
from contextlib import aclosing

from caproute._agent.attempts import Attempts
from caproute._agent.registration import Registration
from caproute._agent.session import Session
from caproute._errors import CaprouteError
from caproute._results import SILENCE, should_reopen
from caproute._waiting import Bell, backoff
from caproute.v1.task_pb2 import WatchAssignmentsRequest


class AssignmentStream:
    def __init__(self, session: Session, registration: Registration, attempts: Attempts) -> None:
        self._session, self._registration, self._attempts = session, registration, attempts
        self._bell = Bell()
        self._silence: asyncio.Timeout | None = None
        self._failures = 0

    def reopen(self) -> None:
        """Leaves the present stream, which may be outdated or on a dead replica, for a new one."""
        silence, self._silence = self._silence, None
        if silence and not silence.expired():
            silence.reschedule(0)
        self._bell.ring()

    async def keep(self, on_open: Callable[[], None]) -> None:
        """Listens until it is cancelled. Raises when the server refuses the agent."""
        while True:
            try:
                if self._registration.id is not None:
                    await self._listen(self._registration.id, on_open)
            except TimeoutError:
                pass
            except CaprouteError as error:
                # Only a heartbeat can tell whether the agent outdated the registration itself.
                if error.reason in ("REGISTRATION_OUTDATED", "AGENT_NOT_FOUND"):
                    self._registration.refresh()
                elif error.reason == "UNREADABLE":
                    self._session.settings.log(f"{error}; listening again")
                elif not should_reopen(error):
                    raise
            finally:
                self._silence = None
            await self._bell.rest(backoff(self._failures))
            self._failures += 1

    async def _listen(self, registration_id: str, on_open: Callable[[], None]) -> None:
        name = self._session.settings.declaration.name
        request = WatchAssignmentsRequest(agent_name=name, registration_id=registration_id, batched=True)
        stream = self._session.client.tasks.watch_assignments(request)
        async with aclosing(stream), asyncio.timeout(SILENCE) as self._silence:
            async for reply in stream:
                if self._silence is None:
                    return
                self._silence.reschedule(asyncio.get_running_loop().time() + SILENCE)
                for ended in reply.batch.ended:
                    self._attempts.end(ended.lease_id, ended.reason)
                for assignment in reply.batch.assignments:
                    self._attempts.begin(assignment)
                if reply.HasField("open"):
                    self._failures = 0
                    self._attempts.keep_only(reply.open.lease_ids)
                    on_open()
