import asyncio
from contextlib import nullcontext
from signal import Signals
from threading import Timer

from caproute._agent.attempts import Attempts
from caproute._agent.capabilities import Capabilities
from caproute._agent.pacer import Pacer
from caproute._agent.presence import Presence
from caproute._agent.registration import DEREGISTER_TIMEOUT, Registration
from caproute._agent.session import Session, Settings
from caproute._agent.signals import end_process, listening
from caproute._agent.slots import Slots
from caproute._agent.stream import AssignmentStream
from caproute._batching import Batching
from caproute._client import Client
from caproute._errors import CaprouteError
from caproute._waiting import spawn, spawn_untraced


class Life:
    """An agent from its start to its end."""

    def __init__(self, client: Client, settings: Settings, capabilities: Capabilities) -> None:
        self._loop = asyncio.get_running_loop()
        slots = Slots(settings.declaration.capacity or 1)
        complete = Batching(client.tasks.complete_task, client.tasks.batch_complete_task, omit_tasks=True)
        pacer = Pacer()
        append = Batching(client.tasks.append_task_events, client.tasks.batch_append_task_events, pacer.learn)
        presence = Presence(settings.heartbeat_ttl)
        self._session = session = Session(client, settings, capabilities, presence, slots, complete, append, pacer)
        self._settings = settings
        self._registration = Registration(session)
        self._attempts = Attempts(session, self._registration.refresh, self._on_idle)
        self._stream = AssignmentStream(session, self._registration, self._attempts)
        self._signals: list[int] = []
        self._cut_off: asyncio.Future[None] = self._loop.create_future()
        # Done when it first listens, and never if it ends before that.
        self.listening: asyncio.Future[None] = self._loop.create_future()
        # Raises if the server refused it.
        self.ended = spawn_untraced(self._live())

    def drain(self) -> None:
        if self._registration.is_draining:
            return
        self._registration.is_draining = True
        self._registration.refresh()
        if (limit := self._settings.drain_timeout) is not None:
            self._loop.call_later(limit, self.cut_off, f"the drain ran out after {limit:g} s")

    def cut_off(self, why: str) -> None:
        if not self._cut_off.done():
            self._settings.log(f"{why}; cancelling {self._attempts.busy_count()} task(s)")
            self._cut_off.set_result(None)

    def _on_idle(self) -> None:
        if self._registration.is_draining:
            self._registration.refresh()

    def _on_open(self) -> None:
        if not self.listening.done():
            self.listening.set_result(None)

    def _on_signal(self, number: int) -> None:
        self._signals.append(number)
        later, name = self._loop.call_soon_threadsafe, Signals(number).name
        if len(self._signals) == 1:
            later(self._settings.log, f"draining on {name}; a second signal cancels the tasks and ends the process")
            later(self.drain)
        elif len(self._signals) == 2:
            later(self.cut_off, f"ending on a second signal, {name}")
        else:
            end_process(128 + number)

    async def _keep_registered(self) -> None:
        await self._session.capabilities.watch(self._registration.refresh)
        await self._registration.keep(self._attempts, self._stream.reopen)

    async def _live(self) -> None:
        with listening(self._on_signal) if self._settings.handle_signals else nullcontext():
            loops = [spawn(self._keep_registered()), spawn(self._stream.keep(self._on_open))]
            try:
                done, _ = await asyncio.wait([*loops, self._cut_off], return_when=asyncio.FIRST_COMPLETED)
                for loop in done:
                    loop.result()
            except CaprouteError as error:
                if self.listening.done():
                    self._settings.log(f"the server refused this agent: {error}")
                raise
            finally:
                self._cut_off.cancel()
                await self._end(loops)

    async def _end(self, loops: list[asyncio.Task[None]]) -> None:
        try:
            # Deregistering starts the next attempts at once, so the handlers stop first.
            await self._attempts.stop()
        finally:
            self._session.capabilities.unwatch()
            for loop in loops:
                loop.cancel()
        await asyncio.gather(*loops, return_exceptions=True)
        await self._registration.deregister()
        if len(self._signals) > 1:
            end_process(128 + self._signals[1])
        await self._session.client.close()
        # A handler that ignores its cancellation must not keep a process that was told to end.
        if self._signals and self._session.slots.taken:
            timer = Timer(DEREGISTER_TIMEOUT, end_process, [1])
            timer.daemon = True
            timer.start()
