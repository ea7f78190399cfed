# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from caproute.v1 import routing_pb2
from google.protobuf import duration_pb2
from google.protobuf import struct_pb2
from google.protobuf import timestamp_pb2
TASK_STATE_UNSPECIFIED: _b.int
TASK_STATE_QUEUED: _b.int
TASK_STATE_RUNNING: _b.int
TASK_STATE_SUCCEEDED: _b.int
TASK_STATE_FAILED: _b.int
TASK_STATE_CANCELLED: _b.int
TASK_STATE_UNROUTABLE: _b.int
class Task(_Message):
    task_id: _b.str
    state: _b.int
    input: struct_pb2.Struct
    output: struct_pb2.Struct
    error: _b.str
    lease_id: _b.str
    selected_agent: _b.str
    matched_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    routing_reason: _b.str
    attempts: _c.RepeatedCompositeFieldContainer[Attempt]
    max_attempts: _b.int
    route: routing_pb2.Route
    owner: _b.str
    priority: _b.int
    labels: _c.ScalarMap[_b.str, _b.str]
    parent_task_id: _b.str
    root_task_id: _b.str
    detached: _b.bool
    create_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    traceparent: _b.str
    workload_id: _b.str
    workflow: _b.str
    start_time: timestamp_pb2.Timestamp
    ready_time: timestamp_pb2.Timestamp
    retry_of_task_id: _b.str
    retried_by_task_id: _b.str
    hidden: _b.bool
    def __init__(self, *, task_id: _b.str | None = ..., state: _b.int | None = ..., input: struct_pb2.Struct | None = ..., output: struct_pb2.Struct | None = ..., error: _b.str | None = ..., lease_id: _b.str | None = ..., selected_agent: _b.str | None = ..., matched_capabilities: _t.Iterable[_b.str] | None = ..., routing_reason: _b.str | None = ..., attempts: _t.Iterable[Attempt] | None = ..., max_attempts: _b.int | None = ..., route: routing_pb2.Route | None = ..., owner: _b.str | None = ..., priority: _b.int | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., parent_task_id: _b.str | None = ..., root_task_id: _b.str | None = ..., detached: _b.bool | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ..., traceparent: _b.str | None = ..., workload_id: _b.str | None = ..., workflow: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., ready_time: timestamp_pb2.Timestamp | None = ..., retry_of_task_id: _b.str | None = ..., retried_by_task_id: _b.str | None = ..., hidden: _b.bool | None = ...) -> None: ...
class Attempt(_Message):
    lease_id: _b.str
    agent: _b.str
    start_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    error: _b.str
    def __init__(self, *, lease_id: _b.str | None = ..., agent: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ..., error: _b.str | None = ...) -> None: ...
class DispatchRequest(_Message):
    namespace: _b.str
    required_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    agent: _b.str
    preferred_agents: _c.RepeatedScalarFieldContainer[_b.str]
    excluded_agents: _c.RepeatedScalarFieldContainer[_b.str]
    executor: _b.str
    principal: _b.str
    parent_lease_id: _b.str
    ttl: duration_pb2.Duration
    max_wait: duration_pb2.Duration
    wait_for_agent: _b.bool
    priority: _b.int
    request_id: _b.str
    delegation_scope: routing_pb2.DelegationScope
    labels: _c.ScalarMap[_b.str, _b.str]
    detach: _b.bool
    input: struct_pb2.Struct
    timeout: duration_pb2.Duration
    max_attempts: _b.int
    workflow: _b.str
    start_time: timestamp_pb2.Timestamp
    initial_backoff: duration_pb2.Duration
    max_backoff: duration_pb2.Duration
    costs: _c.ScalarMap[_b.str, _b.float]
    affinity_key: _b.str
    traceparent: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., required_capabilities: _t.Iterable[_b.str] | None = ..., agent: _b.str | None = ..., preferred_agents: _t.Iterable[_b.str] | None = ..., excluded_agents: _t.Iterable[_b.str] | None = ..., executor: _b.str | None = ..., principal: _b.str | None = ..., parent_lease_id: _b.str | None = ..., ttl: duration_pb2.Duration | None = ..., max_wait: duration_pb2.Duration | None = ..., wait_for_agent: _b.bool | None = ..., priority: _b.int | None = ..., request_id: _b.str | None = ..., delegation_scope: routing_pb2.DelegationScope | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., detach: _b.bool | None = ..., input: struct_pb2.Struct | None = ..., timeout: duration_pb2.Duration | None = ..., max_attempts: _b.int | None = ..., workflow: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., initial_backoff: duration_pb2.Duration | None = ..., max_backoff: duration_pb2.Duration | None = ..., costs: _t.Mapping[_b.str, _b.float] | None = ..., affinity_key: _b.str | None = ..., traceparent: _b.str | None = ...) -> None: ...
class DispatchResponse(_Message):
    task: Task
    def __init__(self, *, task: Task | None = ...) -> None: ...
class GetTaskRequest(_Message):
    namespace: _b.str
    task_id: _b.str
    max_wait: duration_pb2.Duration
    with_checkpoint: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., task_id: _b.str | None = ..., max_wait: duration_pb2.Duration | None = ..., with_checkpoint: _b.bool | None = ...) -> None: ...
class GetTaskResponse(_Message):
    task: Task
    checkpoint: struct_pb2.Struct
    def __init__(self, *, task: Task | None = ..., checkpoint: struct_pb2.Struct | None = ...) -> None: ...
class ListTasksRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    state: _b.int
    agent: _b.str
    principal: _b.str
    labels: _c.ScalarMap[_b.str, _b.str]
    root_task_id: _b.str
    capability: _b.str
    request_id: _b.str
    start_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., state: _b.int | None = ..., agent: _b.str | None = ..., principal: _b.str | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., root_task_id: _b.str | None = ..., capability: _b.str | None = ..., request_id: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class ListTasksResponse(_Message):
    tasks: _c.RepeatedCompositeFieldContainer[Task]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, tasks: _t.Iterable[Task] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class CancelTaskRequest(_Message):
    namespace: _b.str
    task_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., task_id: _b.str | None = ...) -> None: ...
class CancelTaskResponse(_Message):
    task: Task
    def __init__(self, *, task: Task | None = ...) -> None: ...
class RetryTaskRequest(_Message):
    namespace: _b.str
    task_id: _b.str
    request_id: _b.str
    unless_retried: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., task_id: _b.str | None = ..., request_id: _b.str | None = ..., unless_retried: _b.bool | None = ...) -> None: ...
class RetryTaskResponse(_Message):
    task: Task
    def __init__(self, *, task: Task | None = ...) -> None: ...
class WatchAssignmentsRequest(_Message):
    namespace: _b.str
    agent_name: _b.str
    registration_id: _b.str
    batched: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., agent_name: _b.str | None = ..., registration_id: _b.str | None = ..., batched: _b.bool | None = ...) -> None: ...
class WatchAssignmentsResponse(_Message):
    open: OpenAssignments
    assignment: Assignment
    ended: EndedAssignment
    batch: AssignmentBatch
    def __init__(self, *, open: OpenAssignments | None = ..., assignment: Assignment | None = ..., ended: EndedAssignment | None = ..., batch: AssignmentBatch | None = ...) -> None: ...
class OpenAssignments(_Message):
    lease_ids: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, lease_ids: _t.Iterable[_b.str] | None = ...) -> None: ...
class AssignmentBatch(_Message):
    ended: _c.RepeatedCompositeFieldContainer[EndedAssignment]
    assignments: _c.RepeatedCompositeFieldContainer[Assignment]
    def __init__(self, *, ended: _t.Iterable[EndedAssignment] | None = ..., assignments: _t.Iterable[Assignment] | None = ...) -> None: ...
class Assignment(_Message):
    task_id: _b.str
    lease_id: _b.str
    input: struct_pb2.Struct
    route: routing_pb2.Route
    matched_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    attempt: _b.int
    ttl: duration_pb2.Duration
    time_left: duration_pb2.Duration
    slot: _b.int
    fencing_token: _b.int
    labels: _c.ScalarMap[_b.str, _b.str]
    traceparent: _b.str
    max_attempts: _b.int
    expire_time: timestamp_pb2.Timestamp
    timeout_time: timestamp_pb2.Timestamp
    checkpoint: struct_pb2.Struct
    def __init__(self, *, task_id: _b.str | None = ..., lease_id: _b.str | None = ..., input: struct_pb2.Struct | None = ..., route: routing_pb2.Route | None = ..., matched_capabilities: _t.Iterable[_b.str] | None = ..., attempt: _b.int | None = ..., ttl: duration_pb2.Duration | None = ..., time_left: duration_pb2.Duration | None = ..., slot: _b.int | None = ..., fencing_token: _b.int | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., traceparent: _b.str | None = ..., max_attempts: _b.int | None = ..., expire_time: timestamp_pb2.Timestamp | None = ..., timeout_time: timestamp_pb2.Timestamp | None = ..., checkpoint: struct_pb2.Struct | None = ...) -> None: ...
class EndedAssignment(_Message):
    lease_id: _b.str
    reason: _b.str
    def __init__(self, *, lease_id: _b.str | None = ..., reason: _b.str | None = ...) -> None: ...
class CompleteTaskRequest(_Message):
    namespace: _b.str
    lease_id: _b.str
    output: struct_pb2.Struct
    error: _b.str
    final: _b.bool
    retry_after: duration_pb2.Duration
    used: _c.ScalarMap[_b.str, _b.float]
    def __init__(self, *, namespace: _b.str | None = ..., lease_id: _b.str | None = ..., output: struct_pb2.Struct | None = ..., error: _b.str | None = ..., final: _b.bool | None = ..., retry_after: duration_pb2.Duration | None = ..., used: _t.Mapping[_b.str, _b.float] | None = ...) -> None: ...
class CompleteTaskResponse(_Message):
    task: Task
    def __init__(self, *, task: Task | None = ...) -> None: ...
class DeclineTaskRequest(_Message):
    namespace: _b.str
    lease_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., lease_id: _b.str | None = ...) -> None: ...
class DeclineTaskResponse(_Message):
    def __init__(self) -> None: ...
class BatchDispatchRequest(_Message):
    namespace: _b.str
    requests: _c.RepeatedCompositeFieldContainer[DispatchRequest]
    def __init__(self, *, namespace: _b.str | None = ..., requests: _t.Iterable[DispatchRequest] | None = ...) -> None: ...
class BatchDispatchResponse(_Message):
    results: _c.RepeatedCompositeFieldContainer[BatchDispatchResult]
    def __init__(self, *, results: _t.Iterable[BatchDispatchResult] | None = ...) -> None: ...
class BatchDispatchResult(_Message):
    response: DispatchResponse
    error: routing_pb2.BatchError
    def __init__(self, *, response: DispatchResponse | None = ..., error: routing_pb2.BatchError | None = ...) -> None: ...
class BatchCompleteTaskRequest(_Message):
    namespace: _b.str
    requests: _c.RepeatedCompositeFieldContainer[CompleteTaskRequest]
    omit_tasks: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., requests: _t.Iterable[CompleteTaskRequest] | None = ..., omit_tasks: _b.bool | None = ...) -> None: ...
class BatchCompleteTaskResponse(_Message):
    results: _c.RepeatedCompositeFieldContainer[BatchCompleteTaskResult]
    def __init__(self, *, results: _t.Iterable[BatchCompleteTaskResult] | None = ...) -> None: ...
class BatchCompleteTaskResult(_Message):
    response: CompleteTaskResponse
    error: routing_pb2.BatchError
    def __init__(self, *, response: CompleteTaskResponse | None = ..., error: routing_pb2.BatchError | None = ...) -> None: ...
class WatchResultsRequest(_Message):
    namespace: _b.str
    task_ids: _c.RepeatedScalarFieldContainer[_b.str]
    max_wait: duration_pb2.Duration
    def __init__(self, *, namespace: _b.str | None = ..., task_ids: _t.Iterable[_b.str] | None = ..., max_wait: duration_pb2.Duration | None = ...) -> None: ...
class WatchResultsResponse(_Message):
    tasks: _c.RepeatedCompositeFieldContainer[Task]
    unknown_task_ids: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, tasks: _t.Iterable[Task] | None = ..., unknown_task_ids: _t.Iterable[_b.str] | None = ...) -> None: ...
class AppendTaskEventsRequest(_Message):
    namespace: _b.str
    lease_id: _b.str
    offset: _b.int
    events: _c.RepeatedCompositeFieldContainer[struct_pb2.Struct]
    checkpoint: struct_pb2.Struct
    checkpoint_number: _b.int
    def __init__(self, *, namespace: _b.str | None = ..., lease_id: _b.str | None = ..., offset: _b.int | None = ..., events: _t.Iterable[struct_pb2.Struct] | None = ..., checkpoint: struct_pb2.Struct | None = ..., checkpoint_number: _b.int | None = ...) -> None: ...
class AppendTaskEventsResponse(_Message):
    event_count: _b.int
    def __init__(self, *, event_count: _b.int | None = ...) -> None: ...
class BatchAppendTaskEventsRequest(_Message):
    namespace: _b.str
    requests: _c.RepeatedCompositeFieldContainer[AppendTaskEventsRequest]
    def __init__(self, *, namespace: _b.str | None = ..., requests: _t.Iterable[AppendTaskEventsRequest] | None = ...) -> None: ...
class BatchAppendTaskEventsResponse(_Message):
    results: _c.RepeatedCompositeFieldContainer[BatchAppendTaskEventsResult]
    def __init__(self, *, results: _t.Iterable[BatchAppendTaskEventsResult] | None = ...) -> None: ...
class BatchAppendTaskEventsResult(_Message):
    response: AppendTaskEventsResponse
    error: routing_pb2.BatchError
    def __init__(self, *, response: AppendTaskEventsResponse | None = ..., error: routing_pb2.BatchError | None = ...) -> None: ...
class WatchTaskRequest(_Message):
    namespace: _b.str
    task_id: _b.str
    after: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., task_id: _b.str | None = ..., after: _b.str | None = ...) -> None: ...
class WatchTaskResponse(_Message):
    cursor: _b.str
    attempt: _b.int
    event: struct_pb2.Struct
    task: Task
    def __init__(self, *, cursor: _b.str | None = ..., attempt: _b.int | None = ..., event: struct_pb2.Struct | None = ..., task: Task | None = ...) -> None: ...
