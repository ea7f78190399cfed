"""One attempt at each call, on the first replica in its namespace's order that has not failed."""

import asyncio
import re
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha256
from typing import TypeVar
from weakref import WeakSet

from google.protobuf.message import Message

from caproute._errors import client_closed, invalid, is_transient
from caproute._link import Link, error_from, is_end, target_of
from caproute._options import Headers, checked_list
from caproute._token import is_token
from caproute._tracing import header_for
from caproute._waiting import this_task

Reply = TypeVar("Reply", bound=Message)

_UNNAMED = "default"


def affinity_of(request: Message) -> str:
    """A request's namespace as the server spells it, unless the server would refuse the name."""
    name: str = getattr(request, "namespace", "").strip().lower()
    return name if re.fullmatch(r"[\w.-]{1,63}", name, re.ASCII) else _UNNAMED


@lru_cache(4_096)
def places_for(namespace: str, count: int) -> Sequence[int]:
    """Rendezvous hashing. Every client, of any language and release, must agree on it."""
    if namespace == _UNNAMED:
        return range(count)
    return sorted(range(count), key=lambda place: sha256(f"{namespace}/{place}".encode()).digest()[:4], reverse=True)


def checked_headers(headers: Headers | None) -> dict[str, str]:
    for name, value in (headers or {}).items():
        is_text = isinstance(name, str) and isinstance(value, str) and not name.lower().endswith("-bin")
        if not (is_text and re.fullmatch(r"[\w.-]+", name, re.ASCII) and re.fullmatch("[ -~]*", value)):
            # The value may be a secret, so it is not quoted.
            raise invalid("headers", "has a name or a value that gRPC does not allow")
    return {name.lower(): value for name, value in (headers or {}).items()}


@dataclass(eq=False)
class _Replica:
    url: str
    link: Link | None = None
    # Many calls which fail together count once.
    failures: int = 0


class Replicas:
    def __init__(
        self, url: str | Sequence[str], token: str | None, ca: str | bytes | None, headers: Headers | None
    ) -> None:
        urls = [url] if isinstance(url, str) else checked_list(url, "url")
        if not urls:
            raise invalid("url", "is missing; give the address of at least one replica")
        for one in urls:
            target_of(one)
            if ca is not None and not one.lower().startswith("https:"):
                raise invalid("ca", f"is set, but {one} is not https")
        self._ca = ca.encode() if isinstance(ca, str) else ca
        if self._ca is not None and not (isinstance(self._ca, bytes) and b"-----BEGIN" in self._ca):
            raise invalid("ca", "holds no PEM certificate; give the file's contents, and not its path")
        if token is not None and not is_token(token):
            raise invalid("token", "is empty, or holds a space or a character outside ASCII; give it without Bearer")
        self.headers = ({"authorization": f"Bearer {token}"} if token else {}) | checked_headers(headers)
        self._replicas = [_Replica(one) for one in urls]
        self._avoided: set[_Replica] = set()
        self._links: WeakSet[Link] = WeakSet()
        self._loop: asyncio.AbstractEventLoop | None = None
        self.is_closed = False

    async def unary(
        self, path: str, request: Message, reply: type[Reply], timeout: float, headers: Headers | None
    ) -> Reply:
        replica, link, sent = self._route(request, headers)
        with (
            link.call(path, request.SerializeToString(), sent, timeout, streams=False) as call,
            self._reading(replica, replica.failures),
        ):
            return reply.FromString(await call)

    async def stream(
        self,
        path: str,
        request: Message,
        reply: type[Reply],
        timeout: float | None,
        silence: float | None,
        headers: Headers | None,
    ) -> AsyncGenerator[Reply, None]:
        replica, link, sent = self._route(request, headers)
        failures = replica.failures
        with link.call(path, request.SerializeToString(), sent, timeout, streams=True) as call:
            while True:
                with self._reading(replica, failures):
                    async with asyncio.timeout(silence):
                        if is_end(data := await call.read()):
                            return
                    message = reply.FromString(data)
                yield message

    async def close(self) -> None:
        self.is_closed = True
        await asyncio.gather(*(link.close() for link in self._links))

    def _route(self, request: Message, headers: Headers | None) -> tuple[_Replica, Link, dict[str, str]]:
        if self.is_closed:
            raise client_closed()
        self._loop = self._loop or asyncio.get_running_loop()
        if self._loop is not asyncio.get_running_loop():
            raise invalid("client", "belongs to the event loop of its first call; create one in each loop")
        namespace = affinity_of(request)
        in_order = (self._replicas[place] for place in places_for(namespace, len(self._replicas)))
        replica = next(one for one in in_order if one not in self._avoided)
        if replica.link is None:
            replica.link = Link(replica.url, self._ca)
            self._links.add(replica.link)
        sent = {"caproute-namespace": namespace} | self.headers | header_for(request) | checked_headers(headers)
        return replica, replica.link, sent

    @contextmanager
    def _reading(self, replica: _Replica, failures: int) -> Iterator[None]:
        """Sorts out cancellations, since grpcio raises one for a closed channel, and drops one as a call ends."""
        task = this_task()
        cancels = task.cancelling()
        try:
            yield
        except (Exception, asyncio.CancelledError) as cause:
            if task.cancelling() > cancels:
                raise asyncio.CancelledError from None
            if self.is_closed:
                raise client_closed() from None
            if isinstance(cause, asyncio.CancelledError):
                raise
            error = error_from(cause, replica.url)
            if failures == replica.failures and (is_transient(error) or error.reason == "TLS_FAILED"):
                self._avoid(replica, reconnect=error.reason == "NO_ANSWER")
            raise error from None
        if task.cancelling() > cancels:
            raise asyncio.CancelledError

    def _avoid(self, replica: _Replica, *, reconnect: bool) -> None:
        """Once every replica has failed, all but the latest get another chance."""
        replica.failures += 1
        self._avoided.add(replica)
        if len(self._avoided) == len(self._replicas):
            self._avoided = {replica} if len(self._replicas) > 1 else set()
        if reconnect and replica.link:
            replica.link.retire()
            replica.link = None
