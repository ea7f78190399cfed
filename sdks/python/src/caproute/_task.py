from dataclasses import dataclass, field

from caproute._errors import CaprouteError, Code
from caproute._payload import JsonObject, dict_of
from caproute.v1 import task_pb2
from caproute.v1.enums import TaskState


@dataclass(frozen=True)
class Task:
    """A task as it stood. `message` has the rest of the contract's fields."""

    task_id: str
    state: TaskState
    output: JsonObject
    error: str
    selected_agent: str
    routing_reason: str
    message: task_pb2.Task = field(repr=False)


@dataclass(frozen=True)
class TaskUpdate:
    """An event of some attempt, or the task after a change of state. Exactly one of the two is not None."""

    cursor: str
    attempt: int
    event: JsonObject | None = None
    task: Task | None = None


class TaskFailedError(CaprouteError):
    """A child task ended without success."""

    def __init__(self, task: Task) -> None:
        wanted = ", ".join(task.message.route.required_capabilities)
        message = f"the task for {wanted} ended as {task.state.name}: {task.error}"
        super().__init__(Code.ABORTED, "TASK_FAILED", message, {"taskId": task.task_id})
        self.task = task


def task_from(task: task_pb2.Task) -> Task:
    state, output = TaskState(task.state), dict_of(task.output)
    return Task(task.task_id, state, output, task.error, task.selected_agent, task.routing_reason, task)
