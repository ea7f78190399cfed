"""The asyncio client and agent for caproute. The contract's messages are in `caproute.v1`."""

from caproute._agent.agent import Agent
from caproute._agent.handler import AgentTask, Handler
from caproute._client import Client
from caproute._errors import CaprouteError, Code, FinalError, LeaseRefusedError, RetryLaterError
from caproute._holding import Holding
from caproute._options import DelegateOptions, DispatchOptions, LeaseOptions
from caproute._task import Task, TaskFailedError, TaskUpdate
from caproute.v1.audit_pb2 import Change
from caproute.v1.enums import ChangeAction, LeaseState, Outcome, Result, TaskState

__all__ = [
    "Agent",
    "AgentTask",
    "CaprouteError",
    "Change",
    "ChangeAction",
    "Client",
    "Code",
    "DelegateOptions",
    "DispatchOptions",
    "FinalError",
    "Handler",
    "Holding",
    "LeaseOptions",
    "LeaseRefusedError",
    "LeaseState",
    "Outcome",
    "Result",
    "RetryLaterError",
    "Task",
    "TaskFailedError",
    "TaskState",
    "TaskUpdate",
]
