import logging
import re
from dataclasses import dataclass

from caproute._agent.capabilities import Capabilities
from caproute._agent.pacer import Pacer
from caproute._agent.presence import Presence
from caproute._agent.slots import Slots
from caproute._batching import Batching
from caproute._client import Client
from caproute.v1.agent_pb2 import Agent
from caproute.v1.task_pb2 import (
    AppendTaskEventsRequest,
    AppendTaskEventsResponse,
    CompleteTaskRequest,
    CompleteTaskResponse,
)

_logger = logging.getLogger("caproute")


@dataclass(frozen=True)
class Settings:
    declaration: Agent
    namespace: str
    retry_for: float
    heartbeat_ttl: float
    drain_timeout: float | None
    outage_grace: float
    max_output_bytes: int
    handle_signals: bool

    def log(self, message: str) -> None:
        """Callers' text can be in it, so control characters are made visible."""
        line = f"caproute agent {self.declaration.name}: {message}"
        _logger.warning("%s", re.sub("[\0-\x1f\x7f-\x9f]", lambda mark: f"\\x{ord(mark[0]):02x}", line))


@dataclass(frozen=True)
class Session:
    """What the parts of a running agent share."""

    client: Client
    settings: Settings
    capabilities: Capabilities
    presence: Presence
    slots: Slots
    complete: Batching[CompleteTaskRequest, CompleteTaskResponse]
    append: Batching[AppendTaskEventsRequest, AppendTaskEventsResponse]
    pacer: Pacer
