"""Run by test/tracing/sdks.test.ts, against a server that makes no spans, so that it hands back what it was sent."""

import asyncio
import os
import unittest
from typing import Any
from unittest.mock import patch

from opentelemetry import context, trace
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from caproute import Agent, AgentTask, Client
from caproute._link import Link
from caproute.v1.routing_pb2 import GetLeaseRequest
from caproute.v1.task_pb2 import DispatchRequest

URL, NAMESPACE = os.environ["CAPROUTE_SERVER"], os.environ["CAPROUTE_NAMESPACE"]
STATED = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"

exporter = InMemorySpanExporter()
provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(exporter))
trace.set_tracer_provider(provider)
tracer = trace.get_tracer("test")


def ids_of(span: trace.SpanContext | None) -> str:
    return f"{span.trace_id:032x}-{span.span_id:016x}" if span else ""


def active() -> str:
    return ids_of(trace.get_current_span().get_span_context())


def ended(name: str) -> ReadableSpan:
    return next(span for span in exporter.get_finished_spans() if span.name == name)


class Tracing(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        exporter.clear()
        self.client = await self.enterAsyncContext(Client(URL, namespace=NAMESPACE))
        # Each call's name, and whether an instrumentation of grpcio would record it.
        self.calls: list[tuple[str, bool]] = []
        self.renewed = asyncio.Event()
        call = Link.call

        def noting(link: Link, path: str, *rest: Any, **named: Any) -> Any:
            self.calls.append((path.rpartition("/")[2], not context.get_value(context._SUPPRESS_INSTRUMENTATION_KEY)))
            if path.endswith("/Renew"):
                self.renewed.set()
            return call(link, path, *rest, **named)

        self.enterContext(patch.object(Link, "call", noting))

    async def test_each_call_of_a_batch_keeps_its_own_trace(self) -> None:
        async def traced(**options: Any) -> tuple[str, str]:
            with tracer.start_as_current_span("caller"):
                return active(), (await self.client.dispatch("job:none", **options)).message.traceparent

        first, second, plain, stated = await asyncio.gather(
            traced(), traced(), self.client.dispatch("job:none"), traced(traceparent=STATED)
        )
        self.assertEqual(self.calls, [("BatchDispatch", False)])
        self.assertEqual([first[1][3:-3], second[1][3:-3]], [first[0], second[0]])
        self.assertEqual([plain.message.traceparent, stated[1]], ["", STATED])
        self.assertEqual((await traced(headers={"Traceparent": STATED}))[1], STATED)

    async def test_a_call_of_a_service_picks_up_the_active_span(self) -> None:
        with tracer.start_as_current_span("caller"):
            reply = await self.client.tasks.dispatch(DispatchRequest(required_capabilities=["job:none"]))
            self.assertIn(active(), reply.task.traceparent)

    async def test_handlers_and_leased_work_have_spans_without_messages_and_the_background_has_none(self) -> None:
        agent = Agent("python", url=URL, namespace=NAMESPACE, handle_signals=False)

        @agent.capability("py:*")
        async def fail(task: AgentTask) -> dict[str, str]:
            await task.to_thread(lambda: tracer.start_span("inner").end())
            raise ValueError(task.input["text"])

        with tracer.start_as_current_span("start"):
            await self.enterAsyncContext(agent)
        with tracer.start_as_current_span("caller"):
            caller = active()
            await self.client.run_task("py:a", {"text": "hunter2"}, max_attempts=1)
            async with self.client.with_lease("py:a", ttl=1) as holding:
                held = active()
                await self.renewed.wait()
        self.assertEqual([name for name, is_recorded in self.calls if is_recorded], [])

        handled, leased = ended("handle py:*"), ended("with lease")
        self.assertEqual([ids_of(handled.parent), ids_of(leased.parent)], [caller, caller])
        self.assertEqual([ids_of(ended("inner").parent), held], [ids_of(handled.context), ids_of(leased.context)])
        self.assertEqual((handled.attributes or {})["error.type"], "ValueError")
        self.assertNotIn("hunter2", handled.to_json())
        lease = await self.client.routing.get_lease(GetLeaseRequest(lease_id=holding.lease.lease_id))
        self.assertIn(held, lease.lease.traceparent)
