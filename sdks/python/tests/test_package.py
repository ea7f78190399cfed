"""What only Python has. test/sdk/python-package.test.ts runs it on the installed wheel, with a server."""

import asyncio
import os
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from unittest import IsolatedAsyncioTestCase

from google.protobuf import descriptor_pool

from caproute import Agent, AgentTask, CaprouteError, Client, FinalError, Handler, LeaseState, Task, TaskState
from caproute.v1.routing_pb2 import GetLeaseRequest


class Package(IsolatedAsyncioTestCase):
    async def asyncSetUp(self) -> None:
        asyncio.get_running_loop().set_debug(False)
        self.client = await self.enterAsyncContext(Client(os.environ["CAPROUTE_SERVER"]))
        agent = Agent("own")
        agent.capability("job:own")(self.handle)
        await self.enterAsyncContext(agent)

    async def handle(self, task: AgentTask) -> Any:
        return await self.handler(task)

    async def outcome_of(self, handler: Handler, input: Any = None, **options: Any) -> Task:
        self.handler: Handler = handler
        return await self.client.run_task("job:own", input, **options)

    async def test_leaves_google_rpc_to_googles_own_package(self) -> None:
        with self.assertRaises(KeyError):
            descriptor_pool.Default().FindMessageTypeByName("google.rpc.Status")

    async def test_a_whole_number_stays_an_int(self) -> None:
        async def handler(task: AgentTask) -> dict[str, Any]:
            return {"range": tuple(range(task.input["n"])), "half": 0.5, "yes": True}

        output = (await self.outcome_of(handler, {"n": 2})).output
        self.assertEqual(repr(sorted(output.items())), "[('half', 0.5), ('range', [0, 1]), ('yes', True)]")

    async def test_what_json_cannot_hold_is_refused_with_its_path(self) -> None:
        circular: list[Any] = []
        circular.append(circular)
        for value in (b"", {1}, float("nan"), 2**53, 10**400, "\0", "\ud800", {1: 1}, circular):
            with self.assertRaisesRegex(CaprouteError, r"^input(\.a| is circular)"):
                await self.client.dispatch("job:own", {"a": value})

    async def test_an_empty_or_zero_option_is_not_an_unset_one(self) -> None:
        async def handler(task: AgentTask) -> dict[str, Any]:
            reply = await self.client.routing.get_lease(GetLeaseRequest(lease_id=task.lease_id))
            return {"is_limited": reply.lease.HasField("delegation_scope")}

        self.assertEqual((await self.outcome_of(handler)).output, {"is_limited": False})
        self.assertEqual((await self.outcome_of(handler, delegation_scope=[])).output, {"is_limited": True})
        async with self.client.with_lease("job:own"):
            self.assertEqual((await self.outcome_of(handler, max_wait=0)).state, TaskState.UNROUTABLE)

    async def test_a_start_time_needs_its_zone(self) -> None:
        with self.assertRaisesRegex(CaprouteError, "time zone"):
            await self.client.dispatch("job:own", start_time=datetime.now())
        later = datetime.now(UTC) + timedelta(days=1)
        task = await self.client.dispatch("job:own", start_time=later)
        self.assertEqual(task.message.start_time.seconds, int(later.timestamp()))

    async def test_a_task_group_hides_no_error(self) -> None:
        async def fail() -> None:
            raise FinalError("bad input")

        async def handler(_: AgentTask) -> dict[str, Any]:
            async with asyncio.TaskGroup() as group:
                group.create_task(fail())
            return {}

        task = await self.outcome_of(handler, max_attempts=2)
        self.assertEqual((task.error, len(task.message.attempts)), ("bad input", 1))

    async def test_a_cancellation_of_its_own_fails_only_the_attempt(self) -> None:
        async def handler(_: AgentTask) -> dict[str, Any]:
            raise asyncio.CancelledError

        self.assertEqual((await self.outcome_of(handler)).error, "CancelledError")

    async def test_a_timeout_around_a_lease_releases_it(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(None) as limit, self.client.with_lease("job:own") as holding:
                limit.reschedule(0)
                await asyncio.Future()
        reply = await self.client.routing.get_lease(GetLeaseRequest(lease_id=holding.lease.lease_id))
        self.assertEqual(reply.lease.state, LeaseState.RELEASED)

    async def test_a_client_says_that_it_has_one_event_loop(self) -> None:
        await self.client.agents.list_agents()
        with self.assertRaisesRegex(CaprouteError, "event loop"):
            await asyncio.to_thread(asyncio.run, self.client.agents.list_agents())
