import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from caproute._agent.handler import Handler, message_of
from caproute._errors import invalid
from caproute._payload import struct_of
from caproute._usage import canonical
from caproute._waiting import spawn_untraced, this_task
from caproute.v1.agent_pb2 import CapabilityDetail

Probe = Callable[[], Awaitable[bool]]

_LONGEST_PATTERN = 255


@dataclass
class Capability:
    pattern: str
    detail: CapabilityDetail | None
    probe: Probe | None
    probe_interval: float
    probe_timeout: float
    # None until its probe has answered.
    is_up: bool | None
    probing: asyncio.Task[None] | None = None


def checked_pattern(text: str) -> str:
    pattern = canonical(text) if isinstance(text, str) else ""
    if not 0 < len(pattern) <= _LONGEST_PATTERN or re.search("[\0-\x1f\x7f-\x9f]", pattern):
        raise invalid("pattern", f"is {text!r}; give one such as action:triage, of at most 255 characters")
    return pattern


def detail_of(
    written: str, description: str, input_schema: Mapping[str, Any] | None, original_name: str
) -> CapabilityDetail | None:
    """`written` is the pattern before it was lower-cased."""
    if not description and input_schema is None and not original_name:
        return None
    ending = re.split("[:/]", written.strip())[-1]
    return CapabilityDetail(
        capability=canonical(written),
        description=description,
        input_schema=None if input_schema is None else struct_of(input_schema, "input_schema"),
        original_name=original_name or ("" if ending == ending.lower() else ending),
    )


class Capabilities:
    def __init__(self, log: Callable[[str], None]) -> None:
        self.declared: dict[str, Capability] = {}
        # Also of dropped patterns, whose tasks may still be on their way.
        self.handlers: dict[str, Handler] = {}
        # Changes whenever the patterns or their details do.
        self.revision = 0
        self._log = log
        self._on_change: Callable[[], None] | None = None

    def add(self, capability: Capability, handler: Handler) -> None:
        before = self._remove(capability.pattern)
        self.declared[capability.pattern] = capability
        self.handlers[capability.pattern] = handler
        self.revision += before is None or before.detail != capability.detail
        if self._on_change:
            self._begin_probing(capability)
            self._on_change()

    def drop(self, pattern: str) -> None:
        self.revision += self._remove(pattern) is not None
        if self._on_change:
            self._on_change()

    def down(self) -> list[str]:
        return [pattern for pattern, capability in self.declared.items() if not capability.is_up]

    async def watch(self, on_change: Callable[[], None]) -> None:
        """Begins to probe, and returns when each probe has answered once."""
        changed = asyncio.Event()
        self._on_change = changed.set
        for capability in self.declared.values():
            self._begin_probing(capability)
        while any(capability.is_up is None for capability in self.declared.values()):
            await changed.wait()
            changed.clear()
        self._on_change = on_change

    def unwatch(self) -> None:
        self._on_change = None
        for pattern in list(self.declared):
            self._remove(pattern)

    def _remove(self, pattern: str) -> Capability | None:
        capability = self.declared.pop(pattern, None)
        if capability and capability.probing:
            capability.probing.cancel()
        return capability

    def _begin_probing(self, capability: Capability) -> None:
        if capability.probe:
            capability.probing = spawn_untraced(self._keep_probing(capability, capability.probe))

    async def _keep_probing(self, capability: Capability, probe: Probe) -> None:
        while not this_task().cancelling():
            fault = await _fault_of(probe, capability.probe_timeout)
            if capability.is_up != (fault is None) and self._on_change:
                if fault or capability.is_up is False:
                    self._log(f"{capability.pattern} is " + (f"down: its probe {fault}" if fault else "up again"))
                capability.is_up = fault is None
                self._on_change()
            await asyncio.sleep(capability.probe_interval)


async def _fault_of(probe: Probe, timeout: float) -> str | None:
    try:
        async with asyncio.timeout(timeout) as limit:
            return None if await probe() else "did not return true"
    except Exception as error:
        return f"did not answer within {timeout:g} s" if limit.expired() else f"raised {message_of(error)}"
