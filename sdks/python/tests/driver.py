"""Does with the Python SDK what test/sdk/both/driver.js does with the TypeScript one. See driving.ts beside that."""

import asyncio
import json
import re
import sys
import threading
from collections import defaultdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from caproute import Agent, AgentTask, CaprouteError, Client, FinalError, Holding, RetryLaterError, Task

clients: dict[str, Client] = {}
agents: dict[str, Agent] = {}
calls: dict[int, asyncio.Task[None]] = {}
gates: defaultdict[str, threading.Event] = defaultdict(threading.Event)


def say(**message: object) -> None:
    print(json.dumps(message), flush=True)


def in_python(options: dict[str, Any]) -> dict[str, Any]:
    def name_of(key: str) -> str:
        return "retry_for" if key == "retryMs" else re.sub("[A-Z]", r"_\g<0>", key.removesuffix("Ms")).lower()

    return {name_of(key): value / 1000 if key.endswith("Ms") else value for key, value in options.items()}


def with_function(scope: str, options: dict[str, Any]) -> dict[str, Any]:
    token, loop = options.get("token"), asyncio.get_running_loop()
    if not isinstance(token, dict):
        return options

    def give() -> str:
        loop.call_soon_threadsafe(lambda: say(scope=f"{scope} token", note="asked"))
        text = Path(token["file"]).read_text()
        if text.startswith("throw"):
            raise RuntimeError(text)
        return str(uuid4()) if text == "vary" else text

    async def give_later() -> str:
        if (text := give()) == "hang":
            await asyncio.Event().wait()
        return text

    return options | {"token": give_later if token["isAsync"] else give}


def summary(task: Task) -> dict[str, Any]:
    return {"taskId": task.task_id, "state": task.state, "output": task.output, "error": task.error}


async def perform(scope: str, steps: list[list[Any]], work: Any) -> Any:
    results: list[Any] = []
    say(scope=scope, note="started")
    try:
        for name, *given in steps:
            match name:
                case "hold":
                    while not gates[scope].is_set():
                        await asyncio.sleep(0.01)
                case "ignoreCancel":
                    await work.to_thread(gates[scope].wait)
                case "reportUsed":
                    work.report_used(*given)
                case "count":
                    for n in range(given[0]):
                        await work.emit({"n": n, "padding": "x" * 100})
                case "fail":
                    raise RuntimeError(*given)
                case "failFinally":
                    raise FinalError(*given)
                case "retryLater":
                    raise RetryLaterError("later", retry_after=given[0] / 1000)
                case "return":
                    return given[0]
                case _:
                    results.append(await getattr(work, name.replace("handOff", "hand_off"))(*given))
    except asyncio.CancelledError:
        say(scope=scope, note="cancelled")
        raise
    if isinstance(work, Holding):
        return {"leaseId": work.lease.lease_id}
    return {"results": results, "input": work.input, "attempt": work.attempt, "checkpoint": work.last_checkpoint}


async def start_agent(scope: str, options: dict[str, Any], patterns: dict[str, dict[str, Any]]) -> None:
    agent = agents[scope] = Agent(**in_python(options))

    async def is_open() -> bool:
        return gates[scope].is_set()

    for pattern, stated in patterns.items():

        async def handle(task: AgentTask, pattern: str = pattern) -> Any:
            output = await perform(scope, task.input.get("steps" if task.attempt == 1 else "later", []), task)
            return {"pattern": pattern, **output} if isinstance(output, dict) else output

        agent.capability(pattern, **in_python(stated | {"probe": stated.get("probe") and is_open}))(handle)
    await agent.start()


async def watch(scope: str, options: dict[str, Any], last: str = "") -> Any:
    seen: list[dict[str, str]] = []

    async def on_cursor(cursor: str) -> None:
        if all("name" in one for one in seen):
            say(scope=scope, note="begun")
        seen.append({"cursor": cursor})

    async for change in clients[scope].watch(on_cursor=on_cursor, **options):
        seen.append({"cursor": change.cursor, "kind": change.kind, "name": change.name})
        say(scope=scope, note=change.name)
        if change.name == last:
            return seen


async def obey(scope: str, command: str, given: list[Any]) -> Any:
    match command:
        case "connect":
            clients[scope] = Client(**in_python(with_function(scope, given[0])))
        case "close":
            await clients[scope].close()
        case "lease":
            lease = await clients[scope].lease(given[0], **in_python(given[1]))
            return {"leaseId": lease.lease_id, "outcome": lease.outcome}
        case "withLease":
            async with clients[scope].with_lease(given[0], **in_python(given[2])) as holding:
                return await perform(scope, given[1], holding)
        case "dispatch":
            return summary(await clients[scope].dispatch(given[0], given[1], **in_python(given[2])))
        case "runTask":
            return summary(await clients[scope].run_task(given[0], given[1], **in_python(given[2])))
        case "runTasks":
            tasks = await asyncio.gather(*(clients[scope].run_task(given[0], {"n": n}) for n in range(given[1])))
            return [task.output["input"]["n"] for task in tasks]
        case "watchTask":
            updates = []
            async for update in clients[scope].watch_task(given[0], **given[1]):
                if update.event and update.event.get("tell"):
                    say(scope=scope, note="watched")
                what = {"task": summary(update.task)} if update.task else {"event": update.event}
                updates.append({"cursor": update.cursor, **what})
            return updates
        case "watch":
            return await watch(scope, *given)
        case "startAgent":
            await start_agent(scope, *given)
        case "drop":
            agents[scope].drop(*given)
        case "stop":
            await agents[scope].stop()
        case "closed":
            await agents[scope].closed()
        case "open":
            gates[scope].set()
        case "cancel":
            calls[given[0]].cancel()


async def answer(id: int, scope: str, command: str, given: list[Any]) -> None:
    try:
        say(id=id, value=await obey(scope, command, given))
    except asyncio.CancelledError:
        say(id=id, error={"reason": "CALL_CANCELLED"})
    except CaprouteError as error:
        say(id=id, error={"code": error.code, "reason": error.reason, "message": str(error), **error.metadata})
    except Exception as error:
        say(id=id, error={"message": str(error)})


async def main() -> None:
    lines = asyncio.StreamReader(limit=2**24)
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(lines), sys.stdin)
    async for line in lines:
        order = json.loads(line)
        calls[order["id"]] = asyncio.create_task(answer(**order))


asyncio.run(main())
