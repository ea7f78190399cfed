from collections.abc import Callable
from time import monotonic
from uuid import uuid4

from caproute._agent.attempts import Attempts
from caproute._agent.session import Session
from caproute._errors import CaprouteError, is_fault
from caproute._options import duration_of
from caproute._renewal import RENEW_AFTER, renewal_timeout
from caproute._waiting import Bell, backoff
from caproute.v1.agent_pb2 import Agent, DeregisterAgentRequest, HeartbeatRequest, RegisterAgentRequest

_DRAIN_BEAT = 0.25
# One failure may be one replica's, while another holds an assignment that deregistering would lose.
_DRAIN_FAILURES = 2
DEREGISTER_TIMEOUT = 2.0


class Registration:
    """One loop sends both registrations and heartbeats, so the agent never outdates a call of its own."""

    def __init__(self, session: Session) -> None:
        self._session, self._agents, self._log = session, session.client.agents, session.settings.log
        self._name, self._ttl = session.settings.declaration.name, session.settings.heartbeat_ttl
        self._process_id = str(uuid4())
        self._bell = Bell()
        self._warned: set[str] = set()
        self._revision: int | None = None
        # None while it registers.
        self.id: str | None = None
        self.is_draining = False

    def refresh(self) -> None:
        """Reports to the server now."""
        self._bell.ring()

    async def keep(self, attempts: Attempts, on_reachable: Callable[[], None]) -> None:
        """Keeps the agent registered. Returns when it has drained, and raises when the server refuses it."""
        give_up, beat = monotonic() + self._session.settings.retry_for, self._ttl * RENEW_AFTER
        failures = 0

        def has_drained_here() -> bool:
            return self.is_draining and attempts.busy_count() == 0

        while not (self.is_draining and self._revision is None):
            before = self.id
            try:
                if await self._report():
                    return
            except CaprouteError as error:
                if not is_fault(error) or (self._revision is None and monotonic() >= give_up):
                    raise
                if failures == 0:
                    self._log(f"{error}; trying again")
                failures += 1
                if failures >= _DRAIN_FAILURES and has_drained_here():
                    return
                await self._bell.rest(min(backoff(failures - 1), beat))
                continue
            if failures > 0:
                self._log("the server answers again")
            if failures > 0 or self.id != before:
                on_reachable()
            failures = 0
            attempts.wake()
            await self._bell.rest(_DRAIN_BEAT if has_drained_here() else beat)

    async def deregister(self) -> None:
        """Best effort: without it, the agent goes offline when its heartbeat runs out."""
        if self.id is None:
            return
        try:
            request = DeregisterAgentRequest(agent_name=self._name, registration_id=self.id)
            await self._agents.deregister_agent(request, timeout=DEREGISTER_TIMEOUT)
        except CaprouteError as error:
            if is_fault(error):
                self._log(f"could not deregister: {error}")

    async def _report(self) -> bool:
        """Returns whether the agent has drained."""
        session = self._session
        # The heartbeat comes first, so that a change of capabilities cannot take the name back from a successor.
        if self.id is not None:
            beat = HeartbeatRequest(
                agent_name=self._name,
                registration_id=self.id,
                down_capabilities=session.capabilities.down(),
                draining=self.is_draining,
                stuck_handler_count=len(session.slots.stuck),
            )
            sent = monotonic()
            try:
                reply = await self._agents.heartbeat(beat, timeout=renewal_timeout(self._ttl))
            except CaprouteError as error:
                if error.reason not in ("AGENT_NOT_FOUND", "NOT_REGISTERED"):
                    raise
                if self.is_draining:
                    return True
                self._log("the server no longer knows this agent; registering again")
            else:
                session.presence.acknowledge(sent, reply.expire_time, beat.draining, beat.stuck_handler_count)
                if beat.draining and reply.open_assignment_count == 0:
                    return True
                if self._revision == session.capabilities.revision:
                    return False
        await self._register()
        return False

    async def _register(self) -> None:
        session, capabilities = self._session, self._session.capabilities
        revision = capabilities.revision
        agent = Agent(
            capabilities=list(capabilities.declared),
            capability_details=[one.detail for one in capabilities.declared.values() if one.detail is not None],
            down_capabilities=capabilities.down(),
            draining=self.is_draining,
            stuck_handler_count=len(session.slots.stuck),
        )
        agent.MergeFrom(session.settings.declaration)
        # If the reply is lost, the old id is outdated all the same.
        self.id, sent = None, monotonic()
        request = RegisterAgentRequest(agent=agent, process_id=self._process_id, heartbeat_ttl=duration_of(self._ttl))
        reply = await self._agents.register_agent(request)
        session.presence.acknowledge(sent, reply.expire_time, agent.draining, agent.stuck_handler_count)
        self.id, self._revision = reply.registration_id, revision
        for warning in reply.warnings:
            if warning not in self._warned:
                self._log(warning)
        self._warned = set(reply.warnings)
