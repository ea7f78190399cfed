"""The package's part in a trace, through OpenTelemetry's API alone, which only a program that traces has imported."""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from caproute._errors import CaprouteError

Attributes = Mapping[str, str | int]
# Adds to a span what was not known at its start.
Annotate = Callable[[Attributes], None]

_NOTHING: AbstractContextManager[None] = nullcontext()
NO_SPAN: AbstractContextManager[Annotate] = nullcontext(lambda _: None)


def _has_provider() -> bool:
    """The program may set one after it has made its client."""
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None:
        return False
    return not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider | trace.NoOpTracerProvider)


def active_traceparent() -> str:
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None or not (span := trace.get_current_span().get_span_context()).is_valid:
        return ""
    return f"00-{span.trace_id:032x}-{span.span_id:016x}-{span.trace_flags:02x}"


def stated_traceparent(*headers: Mapping[str, str] | None) -> str | None:
    """The first `traceparent` among these, which wins over the active span."""
    return next((one[name] for one in headers if one for name in one if str(name).lower() == "traceparent"), None)


def header_for(request: object) -> dict[str, str]:
    """A request that travels alone has its trace in the header too, where proxies and the call's own span find it."""
    traceparent = getattr(request, "traceparent", "")
    return {"traceparent": traceparent} if traceparent and re.fullmatch("[0-9a-f-]{55}", traceparent) else {}


def untraced() -> AbstractContextManager[None]:
    """For what serves many callers or goes on in the background: it stays out of the trace of whoever set it off."""
    return _suppressed() if _has_provider() else _NOTHING


def in_span(
    name: str, parent: str | None, attributes: Attributes, *, arrived: bool = False
) -> AbstractContextManager[Annotate]:
    """Makes a new span the active one.

    Args:
        parent: A traceparent. One that is empty or not valid begins a trace. None means the active span.
        arrived: The work came from the server, and has nothing in common with the loop that received it.
    """
    return _recorded(name, parent, attributes, arrived) if _has_provider() else NO_SPAN


@contextmanager
def _suppressed() -> Iterator[None]:
    from opentelemetry import context

    # Instrumentations, such as grpcio's, read this key. The API has no public name for it.
    key = getattr(context, "_SUPPRESS_INSTRUMENTATION_KEY", "suppress_instrumentation")
    token = context.attach(context.Context({key: True}))
    try:
        yield
    finally:
        context.detach(token)


@contextmanager
def _recorded(name: str, parent: str | None, attributes: Attributes, arrived: bool) -> Iterator[Annotate]:
    from opentelemetry import context, trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    outer = context.Context() if arrived else context.get_current()
    if parent is not None:
        bare = trace.set_span_in_context(trace.INVALID_SPAN, outer)
        outer = TraceContextTextMapPropagator().extract({"traceparent": str(parent)}, bare)
    kind = trace.SpanKind.CONSUMER if arrived else trace.SpanKind.INTERNAL
    span = trace.get_tracer("caproute").start_span(name, outer, kind, attributes)
    token = context.attach(trace.set_span_in_context(span, outer))
    try:
        yield span.set_attributes
    except BaseException as error:
        # Never the message or the traceback, which can quote a payload or a secret.
        span.set_attribute("error.type", error.reason if isinstance(error, CaprouteError) else type(error).__name__)
        span.set_status(trace.StatusCode.ERROR)
        raise
    finally:
        context.detach(token)
        span.end()
