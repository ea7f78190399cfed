import asyncio
import os
from collections.abc import Callable, Mapping, Sequence
from inspect import iscoroutinefunction, isfunction
from typing import Any, Self, TypeVar
from uuid import uuid4

from caproute._agent.capabilities import Capabilities, Capability, Probe, checked_pattern, detail_of
from caproute._agent.handler import Handler
from caproute._agent.life import Life
from caproute._agent.session import Settings
from caproute._client import Client
from caproute._errors import invalid
from caproute._options import DAY, Headers, checked_list, checked_seconds
from caproute._token import Token, token_from_environment
from caproute.v1 import agent_pb2

SomeHandler = TypeVar("SomeHandler", bound=Handler)


class Agent:
    """Registers, sends heartbeats and runs tasks. Bad options raise at once, and nothing connects before it starts.

    Durations are in seconds. `url` to `retry_for` are as in Client, and `url`, `token` and `namespace` default to
    CAPROUTE_SERVER, CAPROUTE_TOKEN or CAPROUTE_TOKEN_FILE, and CAPROUTE_NAMESPACE.

    Args:
        group: Ties the instances of one agent together. Unset means `name`.
        name: This instance. Unset means the group with a random suffix.
        capacity: How many handlers it runs at once, counting those that ignore their cancellation.
        endpoint: Where the holder of a plain lease calls this instance. The SDK does not listen there.
        credentials: Names of credentials, never secrets.
        heartbeat_ttl: How long it stays online without a heartbeat. Shorter frees a dead agent's tasks sooner.
        drain_timeout: How long a drain waits for tasks before it cancels them. Unset means as long as they run.
        outage_grace: How long a task's last attempt runs on after losing touch with the server. Others stop at once.
        max_output_bytes: The largest output, as JSON. Raise it together with the server's limit.
        handle_signals: Whether SIGTERM and SIGINT drain the agent, in place of the program's own handlers.
    """

    def __init__(
        self,
        group: str = "",
        *,
        name: str = "",
        version: str = "",
        description: str = "",
        capacity: int = 1,
        endpoint: str = "",
        credentials: Sequence[str] = (),
        heartbeat_ttl: float = 30,
        drain_timeout: float | None = None,
        outage_grace: float = DAY,
        max_output_bytes: int = 256 * 1024,
        handle_signals: bool = True,
        url: str | Sequence[str] | None = None,
        namespace: str | None = None,
        token: Token | None = None,
        ca: str | bytes | None = None,
        headers: Headers | None = None,
        timeout: float = 10,
        retry_for: float = 30,
    ) -> None:
        if not group and not name:
            raise invalid("group", "is missing; give a group or a name")
        for field, count, least in (("capacity", capacity, 1), ("max_output_bytes", max_output_bytes, 2)):
            if not isinstance(count, int) or not least <= count < 2**31:
                raise invalid(field, f"is {count!r}; give a whole number from {least}")
        self.name = name or f"{group}-{uuid4().hex[:8]}"
        namespace = os.environ.get("CAPROUTE_NAMESPACE", "") if namespace is None else namespace
        self._client = Client(
            (os.environ.get("CAPROUTE_SERVER") or "http://127.0.0.1:50051") if url is None else url,
            namespace=namespace,
            token=token_from_environment() if token is None else token,
            ca=ca,
            headers=headers,
            timeout=timeout,
            retry_for=retry_for,
        )
        self._settings = Settings(
            declaration=agent_pb2.Agent(
                name=self.name,
                group=group or name,
                version=version,
                description=description,
                endpoint=endpoint,
                capacity=capacity,
                credentials=checked_list(credentials, "credentials"),
                accepts_tasks=True,
            ),
            namespace=namespace,
            retry_for=retry_for,
            heartbeat_ttl=checked_seconds(heartbeat_ttl, "heartbeat_ttl", 1),
            drain_timeout=None if drain_timeout is None else checked_seconds(drain_timeout, "drain_timeout"),
            outage_grace=checked_seconds(outage_grace, "outage_grace"),
            max_output_bytes=max_output_bytes,
            handle_signals=handle_signals,
        )
        self._capabilities = Capabilities(self._settings.log)
        self._life: Life | None = None

    def capability(
        self,
        pattern: str,
        *,
        description: str = "",
        input_schema: Mapping[str, Any] | None = None,
        original_name: str = "",
        probe: Probe | None = None,
        probe_interval: float = 5,
        probe_timeout: float = 5,
    ) -> Callable[[SomeHandler], SomeHandler]:
        """Declares a pattern for the decorated handler, or replaces its handler. Also while the agent runs.

        Args:
            description: What it does and when to use it, for people and models.
            input_schema: The JSON Schema of its input. It describes the input, and does not check it.
            original_name: Its name in its own spelling. Unset means the end of the pattern, if that has capitals.
            probe: Whether it works now. False, an error or a timeout takes it out of routing until it passes again.
        """
        capability = Capability(
            checked_pattern(pattern),
            detail_of(pattern, description, input_schema, original_name),
            probe,
            checked_seconds(probe_interval, "probe_interval", 0.001),
            checked_seconds(probe_timeout, "probe_timeout", 0.001),
            is_up=None if probe else True,
        )

        def declare(handler: SomeHandler) -> SomeHandler:
            for field, given in (("handler", handler), ("probe", probe)):
                if isfunction(given) and not iscoroutinefunction(given):
                    raise invalid(field, "is not an `async def`; make it one, and give blocking work to a thread")
            self._capabilities.add(capability, handler)
            return handler

        return declare

    def drop(self, pattern: str) -> None:
        """Withdraws a pattern. Tasks that were already assigned still run."""
        self._capabilities.drop(checked_pattern(pattern))

    def run(self) -> None:
        """Runs the agent in a new event loop until it has drained. Raises if the server refuses it."""

        async def serve() -> None:
            await self.start()
            await self.closed()

        asyncio.run(serve())

    async def start(self) -> None:
        """Returns when the agent is registered and listening, or was stopped before that. An agent starts once."""
        if self._life:
            raise RuntimeError(f"{self.name} has been started before; create another agent")
        self._life = life = Life(self._client, self._settings, self._capabilities)
        try:
            await asyncio.wait([life.listening, life.ended], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            life.cut_off("its start was cancelled")
            raise
        if life.ended.done():
            life.ended.result()

    async def stop(self) -> None:
        """Drains, for as long as its tasks run or `drain_timeout`, and deregisters."""
        if self._life:
            self._life.drain()
            await asyncio.wait([self._life.ended])

    async def closed(self) -> None:
        """Waits until a started agent has ended. Raises if the server refused it."""
        if self._life:
            await asyncio.shield(self._life.ended)

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()
