# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from caproute.v1 import routing_pb2
from caproute.v1 import task_pb2
from google.protobuf import duration_pb2
from google.protobuf import struct_pb2
from google.protobuf import timestamp_pb2
FLOW_UNSPECIFIED: _b.int
FLOW_ACTION: _b.int
FLOW_REPORT: _b.int
FLOW_JOB: _b.int
FLOW_TOOL: _b.int
FLOW_SKILL: _b.int
SELECTION_STATE_UNSPECIFIED: _b.int
SELECTION_STATE_LOCKED_DISABLED: _b.int
SELECTION_STATE_LOCKED_INCOMPATIBLE: _b.int
SELECTION_STATE_KEPT: _b.int
SELECTION_STATE_REPLACED: _b.int
SELECTION_STATE_NONE_COMPATIBLE: _b.int
class Workload(_Message):
    workload_id: _b.str
    flow: _b.int
    name: _b.str
    slug: _b.str
    description: _b.str
    requirement: _b.str
    groups: _c.RepeatedScalarFieldContainer[_b.str]
    group_count: _b.int
    etag: _b.str
    def __init__(self, *, workload_id: _b.str | None = ..., flow: _b.int | None = ..., name: _b.str | None = ..., slug: _b.str | None = ..., description: _b.str | None = ..., requirement: _b.str | None = ..., groups: _t.Iterable[_b.str] | None = ..., group_count: _b.int | None = ..., etag: _b.str | None = ...) -> None: ...
class CreateWorkloadRequest(_Message):
    namespace: _b.str
    workload: Workload
    def __init__(self, *, namespace: _b.str | None = ..., workload: Workload | None = ...) -> None: ...
class CreateWorkloadResponse(_Message):
    workload: Workload
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, workload: Workload | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class UpdateWorkloadRequest(_Message):
    namespace: _b.str
    workload: Workload
    def __init__(self, *, namespace: _b.str | None = ..., workload: Workload | None = ...) -> None: ...
class UpdateWorkloadResponse(_Message):
    workload: Workload
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, workload: Workload | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class DeleteWorkloadRequest(_Message):
    namespace: _b.str
    workload_id: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., workload_id: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteWorkloadResponse(_Message):
    def __init__(self) -> None: ...
class GetWorkloadRequest(_Message):
    namespace: _b.str
    workload_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., workload_id: _b.str | None = ...) -> None: ...
class GetWorkloadResponse(_Message):
    workload: Workload
    def __init__(self, *, workload: Workload | None = ...) -> None: ...
class ListWorkloadsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    flow: _b.int
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., flow: _b.int | None = ..., query: _b.str | None = ...) -> None: ...
class ListWorkloadsResponse(_Message):
    workloads: _c.RepeatedCompositeFieldContainer[Workload]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, workloads: _t.Iterable[Workload] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
class RunWorkloadRequest(_Message):
    namespace: _b.str
    workload_id: _b.str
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
    def __init__(self, *, namespace: _b.str | None = ..., workload_id: _b.str | None = ..., agent: _b.str | None = ..., preferred_agents: _t.Iterable[_b.str] | None = ..., excluded_agents: _t.Iterable[_b.str] | None = ..., executor: _b.str | None = ..., principal: _b.str | None = ..., parent_lease_id: _b.str | None = ..., ttl: duration_pb2.Duration | None = ..., max_wait: duration_pb2.Duration | None = ..., wait_for_agent: _b.bool | None = ..., priority: _b.int | None = ..., request_id: _b.str | None = ..., delegation_scope: routing_pb2.DelegationScope | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., detach: _b.bool | None = ..., input: struct_pb2.Struct | None = ..., timeout: duration_pb2.Duration | None = ..., max_attempts: _b.int | None = ..., workflow: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., initial_backoff: duration_pb2.Duration | None = ..., max_backoff: duration_pb2.Duration | None = ..., costs: _t.Mapping[_b.str, _b.float] | None = ..., affinity_key: _b.str | None = ...) -> None: ...
class RunWorkloadResponse(_Message):
    task: task_pb2.Task
    def __init__(self, *, task: task_pb2.Task | None = ...) -> None: ...
class SuggestCapabilitiesRequest(_Message):
    namespace: _b.str
    prefix: _b.str
    max_entries: _b.int
    def __init__(self, *, namespace: _b.str | None = ..., prefix: _b.str | None = ..., max_entries: _b.int | None = ...) -> None: ...
class SuggestCapabilitiesResponse(_Message):
    flows: _c.RepeatedCompositeFieldContainer[FlowSuggestions]
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, flows: _t.Iterable[FlowSuggestions] | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class FlowSuggestions(_Message):
    flow: _b.int
    capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    truncated: _b.bool
    def __init__(self, *, flow: _b.int | None = ..., capabilities: _t.Iterable[_b.str] | None = ..., truncated: _b.bool | None = ...) -> None: ...
class Executor(_Message):
    name: _b.str
    remote: _b.bool
    credentials: _c.RepeatedScalarFieldContainer[_b.str]
    settings_url: _b.str
    etag: _b.str
    def __init__(self, *, name: _b.str | None = ..., remote: _b.bool | None = ..., credentials: _t.Iterable[_b.str] | None = ..., settings_url: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class PutExecutorRequest(_Message):
    namespace: _b.str
    executor: Executor
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., executor: Executor | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutExecutorResponse(_Message):
    executor: Executor
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, executor: Executor | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class DeleteExecutorRequest(_Message):
    namespace: _b.str
    executor_name: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., executor_name: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteExecutorResponse(_Message):
    def __init__(self) -> None: ...
class GetExecutorRequest(_Message):
    namespace: _b.str
    executor_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., executor_name: _b.str | None = ...) -> None: ...
class GetExecutorResponse(_Message):
    executor: Executor
    def __init__(self, *, executor: Executor | None = ...) -> None: ...
class ListExecutorsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListExecutorsResponse(_Message):
    executors: _c.RepeatedCompositeFieldContainer[Executor]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, executors: _t.Iterable[Executor] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
class Workflow(_Message):
    name: _b.str
    locked_agent: _b.str
    etag: _b.str
    def __init__(self, *, name: _b.str | None = ..., locked_agent: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class PutWorkflowRequest(_Message):
    namespace: _b.str
    workflow: Workflow
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., workflow: Workflow | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutWorkflowResponse(_Message):
    workflow: Workflow
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, workflow: Workflow | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class DeleteWorkflowRequest(_Message):
    namespace: _b.str
    workflow_name: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., workflow_name: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteWorkflowResponse(_Message):
    def __init__(self) -> None: ...
class GetWorkflowRequest(_Message):
    namespace: _b.str
    workflow_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., workflow_name: _b.str | None = ...) -> None: ...
class GetWorkflowResponse(_Message):
    workflow: Workflow
    def __init__(self, *, workflow: Workflow | None = ...) -> None: ...
class ListWorkflowsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListWorkflowsResponse(_Message):
    workflows: _c.RepeatedCompositeFieldContainer[Workflow]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, workflows: _t.Iterable[Workflow] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
class ResolveAgentRequest(_Message):
    namespace: _b.str
    executor: _b.str
    current_agent: _b.str
    workflow: _b.str
    required_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    principal: _b.str
    for_task: _b.bool
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., executor: _b.str | None = ..., current_agent: _b.str | None = ..., workflow: _b.str | None = ..., required_capabilities: _t.Iterable[_b.str] | None = ..., principal: _b.str | None = ..., for_task: _b.bool | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ResolveAgentResponse(_Message):
    state: _b.int
    selected_agent: _b.str
    compatible_agents: _c.RepeatedScalarFieldContainer[_b.str]
    can_start: _b.bool
    message: _b.str
    settings_url: _b.str
    needs_credentials: _b.bool
    next_page_token: _b.str
    def __init__(self, *, state: _b.int | None = ..., selected_agent: _b.str | None = ..., compatible_agents: _t.Iterable[_b.str] | None = ..., can_start: _b.bool | None = ..., message: _b.str | None = ..., settings_url: _b.str | None = ..., needs_credentials: _b.bool | None = ..., next_page_token: _b.str | None = ...) -> None: ...
class RecordAgentChoiceRequest(_Message):
    namespace: _b.str
    principal: _b.str
    agent_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., principal: _b.str | None = ..., agent_name: _b.str | None = ...) -> None: ...
class RecordAgentChoiceResponse(_Message):
    def __init__(self) -> None: ...
