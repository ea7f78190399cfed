"""One connection to one replica. Only this file knows grpcio."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import grpc
from google.protobuf.message import DecodeError

from caproute._errors import CaprouteError, Code, invalid
from caproute._waiting import spawn
from caproute.v1.error_details_pb2 import ErrorInfo
from caproute.v1.status_pb2 import Status

_CHANNEL = {
    "grpc.keepalive_time_ms": 5_000,
    "grpc.keepalive_timeout_ms": 5_000,
    "grpc.http2.ping_timeout_ms": 5_000,
    "grpc.http2.max_pings_without_data": 0,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1_000,
    "grpc.dns_min_time_between_resolutions_ms": 1_000,
    "grpc.max_receive_message_length": -1,
    # An error travels in the trailers, and grpcio drops those over 8 KiB at random.
    "grpc.max_metadata_size": 1 << 20,
    # With the shared pool, a new channel would be handed the old connection.
    "grpc.use_local_subchannel_pool": 1,
    "grpc.enable_retries": 0,
    "grpc.enable_http_proxy": 0,
}
_TLS_FAULT = re.compile("certificate|verification check|wrong.version.number", re.IGNORECASE)


def target_of(url: str) -> str:
    try:
        parts = urlsplit(url)
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    except (ValueError, KeyError, AttributeError):
        parts = urlsplit("")
    if "@" in str(url):
        raise invalid("url", "must not hold a user or password; use token")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise invalid("url", f"{url!r} is not an HTTP address; write it like http://127.0.0.1:50051")
    if parts.path not in ("", "/"):
        raise invalid("url", "has a path, which gRPC cannot use")
    return f"dns:///[{parts.hostname}]:{port}" if ":" in parts.hostname else f"dns:///{parts.hostname}:{port}"


class Link:
    def __init__(self, url: str, ca: bytes | None) -> None:
        options = list(_CHANNEL.items())
        if urlsplit(url).scheme == "https":
            self._channel = grpc.aio.secure_channel(target_of(url), grpc.ssl_channel_credentials(ca), options)
        else:
            self._channel = grpc.aio.insecure_channel(target_of(url), options)
        self._calls: set[Any] = set()
        self._is_retired = False

    @contextmanager
    def call(
        self, path: str, request: bytes, headers: dict[str, str], timeout: float | None, *, streams: bool
    ) -> Iterator[Any]:
        method = self._channel.unary_stream(path) if streams else self._channel.unary_unary(path)
        call = method(request, metadata=tuple(headers.items()), timeout=timeout)
        self._calls.add(call)
        try:
            yield call
        finally:
            call.cancel()
            self._calls.remove(call)
            if self._is_retired:
                self.retire()

    def retire(self) -> None:
        """Closes the connection once its calls have ended."""
        self._is_retired = True
        if not self._calls:
            spawn(self._channel.close())

    async def close(self) -> None:
        self._is_retired = False
        for call in self._calls:
            call.cancel()
        await self._channel.close()


def is_end(message: object) -> bool:
    return message is grpc.aio.EOF


def error_from(cause: BaseException, url: str) -> CaprouteError:
    """Reads what a call to `url` raised."""
    if isinstance(cause, TimeoutError):
        return CaprouteError(Code.DEADLINE_EXCEEDED, "NO_ANSWER", f"{url} has gone silent", {"url": url})
    if isinstance(cause, DecodeError):
        text = f"the answer of {url} is not caproute's, or holds JSON nested over 32 deep"
        return CaprouteError(Code.DATA_LOSS, "UNREADABLE", text, {"url": url})
    if not isinstance(cause, grpc.aio.AioRpcError):
        return CaprouteError(Code.INTERNAL, "CALL_FAILED", f"the call to {url} failed: {cause!r}", {"url": url})
    code, text = Code[cause.code().name], cause.details() or ""
    for name, value in cause.trailing_metadata() or ():
        for detail in Status.FromString(value).details if name == "grpc-status-details-bin" else ():
            if detail.type_url.endswith("/google.rpc.ErrorInfo"):
                info = ErrorInfo.FromString(detail.value)
                return CaprouteError(code, info.reason, text, info.metadata)
    if code == Code.DEADLINE_EXCEEDED:
        reason, text = "NO_ANSWER", f"{url} did not answer in time"
    elif url.lower().startswith("https:") and _TLS_FAULT.search(text):
        code, reason, text = Code.UNAVAILABLE, "TLS_FAILED", f"no TLS connection to {url}; check url and ca: {text}"
    elif code in (Code.UNAVAILABLE, Code.ABORTED, Code.CANCELLED, Code.INTERNAL):
        code, reason = Code.UNAVAILABLE, "CONNECTION_FAILED"
        text = f"the connection to {url}, which must be the gRPC port, failed: {text}"
    else:
        reason, text = "CALL_FAILED", f"the call to {url} failed: {text}"
    return CaprouteError(code, reason, text, {"url": url})
