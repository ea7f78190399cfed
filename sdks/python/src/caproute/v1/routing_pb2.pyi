# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from google.protobuf import duration_pb2
from google.protobuf import timestamp_pb2
OUTCOME_UNSPECIFIED: _b.int
OUTCOME_GRANTED: _b.int
OUTCOME_BUSY: _b.int
OUTCOME_UNROUTABLE: _b.int
LEASE_STATE_UNSPECIFIED: _b.int
LEASE_STATE_ACTIVE: _b.int
LEASE_STATE_RELEASED: _b.int
LEASE_STATE_EXPIRED: _b.int
LEASE_STATE_REVOKED: _b.int
RESULT_UNSPECIFIED: _b.int
RESULT_SUCCEEDED: _b.int
RESULT_FAILED: _b.int
GATE_UNSPECIFIED: _b.int
GATE_DECLARED: _b.int
GATE_AUTHORIZED: _b.int
GATE_COMPATIBLE: _b.int
GATE_AVAILABLE: _b.int
GATE_HAS_FREE_SLOT: _b.int
OBSTACLE_KIND_UNSPECIFIED: _b.int
OBSTACLE_KIND_NOT_DECLARED: _b.int
OBSTACLE_KIND_NOT_AUTHORIZED: _b.int
OBSTACLE_KIND_IN_DELEGATION_CHAIN: _b.int
OBSTACLE_KIND_MISSING_CREDENTIALS: _b.int
OBSTACLE_KIND_TAKES_NO_TASKS: _b.int
OBSTACLE_KIND_EXCLUDED: _b.int
OBSTACLE_KIND_DISABLED: _b.int
OBSTACLE_KIND_DRAINING: _b.int
OBSTACLE_KIND_OFFLINE: _b.int
OBSTACLE_KIND_CAPABILITY_DOWN: _b.int
OBSTACLE_KIND_AT_CAPACITY: _b.int
OBSTACLE_KIND_EJECTED: _b.int
OBSTACLE_KIND_STREAM_CLOSED: _b.int
OBSTACLE_KIND_OVER_QUOTA: _b.int
OBSTACLE_KIND_TIER_NOT_REACHED: _b.int
class DelegationScope(_Message):
    capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, capabilities: _t.Iterable[_b.str] | None = ...) -> None: ...
class DelegationHop(_Message):
    lease_id: _b.str
    group: _b.str
    delegation_scope: DelegationScope
    def __init__(self, *, lease_id: _b.str | None = ..., group: _b.str | None = ..., delegation_scope: DelegationScope | None = ...) -> None: ...
class Route(_Message):
    required_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    agent: _b.str
    preferred_agents: _c.RepeatedScalarFieldContainer[_b.str]
    excluded_agents: _c.RepeatedScalarFieldContainer[_b.str]
    executor: _b.str
    principal: _b.str
    parent_lease_id: _b.str
    chain: _c.RepeatedCompositeFieldContainer[DelegationHop]
    costs: _c.ScalarMap[_b.str, _b.float]
    affinity_key: _b.str
    for_task: _b.bool
    def __init__(self, *, required_capabilities: _t.Iterable[_b.str] | None = ..., agent: _b.str | None = ..., preferred_agents: _t.Iterable[_b.str] | None = ..., excluded_agents: _t.Iterable[_b.str] | None = ..., executor: _b.str | None = ..., principal: _b.str | None = ..., parent_lease_id: _b.str | None = ..., chain: _t.Iterable[DelegationHop] | None = ..., costs: _t.Mapping[_b.str, _b.float] | None = ..., affinity_key: _b.str | None = ..., for_task: _b.bool | None = ...) -> None: ...
class Lease(_Message):
    lease_id: _b.str
    state: _b.int
    selected_agent: _b.str
    group: _b.str
    matched_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    routing_reason: _b.str
    slot: _b.int
    fencing_token: _b.int
    create_time: timestamp_pb2.Timestamp
    expire_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    end_reason: _b.str
    ttl: duration_pb2.Duration
    route: Route
    owner: _b.str
    priority: _b.int
    delegation_scope: DelegationScope
    labels: _c.ScalarMap[_b.str, _b.str]
    agent_endpoint: _b.str
    task_id: _b.str
    traceparent: _b.str
    result: _b.int
    def __init__(self, *, lease_id: _b.str | None = ..., state: _b.int | None = ..., selected_agent: _b.str | None = ..., group: _b.str | None = ..., matched_capabilities: _t.Iterable[_b.str] | None = ..., routing_reason: _b.str | None = ..., slot: _b.int | None = ..., fencing_token: _b.int | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., expire_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ..., end_reason: _b.str | None = ..., ttl: duration_pb2.Duration | None = ..., route: Route | None = ..., owner: _b.str | None = ..., priority: _b.int | None = ..., delegation_scope: DelegationScope | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., agent_endpoint: _b.str | None = ..., task_id: _b.str | None = ..., traceparent: _b.str | None = ..., result: _b.int | None = ...) -> None: ...
class LeaseRequest(_Message):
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
    delegation_scope: DelegationScope
    labels: _c.ScalarMap[_b.str, _b.str]
    costs: _c.ScalarMap[_b.str, _b.float]
    affinity_key: _b.str
    traceparent: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., required_capabilities: _t.Iterable[_b.str] | None = ..., agent: _b.str | None = ..., preferred_agents: _t.Iterable[_b.str] | None = ..., excluded_agents: _t.Iterable[_b.str] | None = ..., executor: _b.str | None = ..., principal: _b.str | None = ..., parent_lease_id: _b.str | None = ..., ttl: duration_pb2.Duration | None = ..., max_wait: duration_pb2.Duration | None = ..., wait_for_agent: _b.bool | None = ..., priority: _b.int | None = ..., request_id: _b.str | None = ..., delegation_scope: DelegationScope | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., costs: _t.Mapping[_b.str, _b.float] | None = ..., affinity_key: _b.str | None = ..., traceparent: _b.str | None = ...) -> None: ...
class LeaseResponse(_Message):
    outcome: _b.int
    retryable: _b.bool
    selected_agent: _b.str
    matched_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    routing_reason: _b.str
    lease_id: _b.str
    slot: _b.int
    fencing_token: _b.int
    expire_time: timestamp_pb2.Timestamp
    ttl: duration_pb2.Duration
    agent_endpoint: _b.str
    retry_after: duration_pb2.Duration
    def __init__(self, *, outcome: _b.int | None = ..., retryable: _b.bool | None = ..., selected_agent: _b.str | None = ..., matched_capabilities: _t.Iterable[_b.str] | None = ..., routing_reason: _b.str | None = ..., lease_id: _b.str | None = ..., slot: _b.int | None = ..., fencing_token: _b.int | None = ..., expire_time: timestamp_pb2.Timestamp | None = ..., ttl: duration_pb2.Duration | None = ..., agent_endpoint: _b.str | None = ..., retry_after: duration_pb2.Duration | None = ...) -> None: ...
class ReleaseRequest(_Message):
    namespace: _b.str
    lease_id: _b.str
    result: _b.int
    used: _c.ScalarMap[_b.str, _b.float]
    def __init__(self, *, namespace: _b.str | None = ..., lease_id: _b.str | None = ..., result: _b.int | None = ..., used: _t.Mapping[_b.str, _b.float] | None = ...) -> None: ...
class ReleaseResponse(_Message):
    state: _b.int
    selected_agent: _b.str
    matched_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    routing_reason: _b.str
    def __init__(self, *, state: _b.int | None = ..., selected_agent: _b.str | None = ..., matched_capabilities: _t.Iterable[_b.str] | None = ..., routing_reason: _b.str | None = ...) -> None: ...
class RenewRequest(_Message):
    namespace: _b.str
    lease_id: _b.str
    ttl: duration_pb2.Duration
    def __init__(self, *, namespace: _b.str | None = ..., lease_id: _b.str | None = ..., ttl: duration_pb2.Duration | None = ...) -> None: ...
class RenewResponse(_Message):
    expire_time: timestamp_pb2.Timestamp
    ttl: duration_pb2.Duration
    def __init__(self, *, expire_time: timestamp_pb2.Timestamp | None = ..., ttl: duration_pb2.Duration | None = ...) -> None: ...
class ExplainRequest(_Message):
    namespace: _b.str
    required_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    agent: _b.str
    preferred_agents: _c.RepeatedScalarFieldContainer[_b.str]
    excluded_agents: _c.RepeatedScalarFieldContainer[_b.str]
    executor: _b.str
    principal: _b.str
    parent_lease_id: _b.str
    for_task: _b.bool
    lease_id: _b.str
    task_id: _b.str
    page_size: _b.int
    page_token: _b.str
    costs: _c.ScalarMap[_b.str, _b.float]
    affinity_key: _b.str
    labels: _c.ScalarMap[_b.str, _b.str]
    priority: _b.int
    max_wait: duration_pb2.Duration
    decision_id: _b.str
    waiter_id: _b.str
    decide_again: _b.bool
    route: Route
    def __init__(self, *, namespace: _b.str | None = ..., required_capabilities: _t.Iterable[_b.str] | None = ..., agent: _b.str | None = ..., preferred_agents: _t.Iterable[_b.str] | None = ..., excluded_agents: _t.Iterable[_b.str] | None = ..., executor: _b.str | None = ..., principal: _b.str | None = ..., parent_lease_id: _b.str | None = ..., for_task: _b.bool | None = ..., lease_id: _b.str | None = ..., task_id: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., costs: _t.Mapping[_b.str, _b.float] | None = ..., affinity_key: _b.str | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., priority: _b.int | None = ..., max_wait: duration_pb2.Duration | None = ..., decision_id: _b.str | None = ..., waiter_id: _b.str | None = ..., decide_again: _b.bool | None = ..., route: Route | None = ...) -> None: ...
class ExplainResponse(_Message):
    outcome: _b.int
    retryable: _b.bool
    selected_agent: _b.str
    matched_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    routing_reason: _b.str
    candidates: _c.RepeatedCompositeFieldContainer[Candidate]
    suggestions: _c.RepeatedCompositeFieldContainer[Suggestion]
    next_page_token: _b.str
    considered_count: _b.int
    hidden_count: _b.int
    gates: _c.RepeatedCompositeFieldContainer[GateCount]
    route: Route
    retry_after: duration_pb2.Duration
    preference: _b.str
    def __init__(self, *, outcome: _b.int | None = ..., retryable: _b.bool | None = ..., selected_agent: _b.str | None = ..., matched_capabilities: _t.Iterable[_b.str] | None = ..., routing_reason: _b.str | None = ..., candidates: _t.Iterable[Candidate] | None = ..., suggestions: _t.Iterable[Suggestion] | None = ..., next_page_token: _b.str | None = ..., considered_count: _b.int | None = ..., hidden_count: _b.int | None = ..., gates: _t.Iterable[GateCount] | None = ..., route: Route | None = ..., retry_after: duration_pb2.Duration | None = ..., preference: _b.str | None = ...) -> None: ...
class Candidate(_Message):
    agent: _b.str
    group: _b.str
    obstacles: _c.RepeatedCompositeFieldContainer[Obstacle]
    matched_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    active_leases: _b.int
    capacity: _b.int
    tier: _b.int
    def __init__(self, *, agent: _b.str | None = ..., group: _b.str | None = ..., obstacles: _t.Iterable[Obstacle] | None = ..., matched_capabilities: _t.Iterable[_b.str] | None = ..., active_leases: _b.int | None = ..., capacity: _b.int | None = ..., tier: _b.int | None = ...) -> None: ...
class Obstacle(_Message):
    kind: _b.int
    capability: _b.str
    detail: _b.str
    gate: _b.int
    quota: _b.str
    principal: _b.str
    rule: _b.str
    scope_group: _b.str
    switch_name: _b.str
    credentials: _c.RepeatedScalarFieldContainer[_b.str]
    needed_limit: _b.float
    fitting_costs: _c.ScalarMap[_b.str, _b.float]
    awaited_tier: _b.int
    def __init__(self, *, kind: _b.int | None = ..., capability: _b.str | None = ..., detail: _b.str | None = ..., gate: _b.int | None = ..., quota: _b.str | None = ..., principal: _b.str | None = ..., rule: _b.str | None = ..., scope_group: _b.str | None = ..., switch_name: _b.str | None = ..., credentials: _t.Iterable[_b.str] | None = ..., needed_limit: _b.float | None = ..., fitting_costs: _t.Mapping[_b.str, _b.float] | None = ..., awaited_tier: _b.int | None = ...) -> None: ...
class GateCount(_Message):
    gate: _b.int
    passed_count: _b.int
    def __init__(self, *, gate: _b.int | None = ..., passed_count: _b.int | None = ...) -> None: ...
class Suggestion(_Message):
    message: _b.str
    agent: _b.str
    capability: _b.str
    requirement: _b.str
    respelled: _b.str
    def __init__(self, *, message: _b.str | None = ..., agent: _b.str | None = ..., capability: _b.str | None = ..., requirement: _b.str | None = ..., respelled: _b.str | None = ...) -> None: ...
class GetLeaseRequest(_Message):
    namespace: _b.str
    lease_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., lease_id: _b.str | None = ...) -> None: ...
class GetLeaseResponse(_Message):
    lease: Lease
    def __init__(self, *, lease: Lease | None = ...) -> None: ...
class ListLeasesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    state: _b.int
    agent: _b.str
    principal: _b.str
    labels: _c.ScalarMap[_b.str, _b.str]
    capability: _b.str
    request_id: _b.str
    start_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    owner: _b.str
    lease_id: _b.str
    delegated_from: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., state: _b.int | None = ..., agent: _b.str | None = ..., principal: _b.str | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., capability: _b.str | None = ..., request_id: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ..., owner: _b.str | None = ..., lease_id: _b.str | None = ..., delegated_from: _b.str | None = ...) -> None: ...
class ListLeasesResponse(_Message):
    leases: _c.RepeatedCompositeFieldContainer[Lease]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, leases: _t.Iterable[Lease] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class Waiter(_Message):
    waiter_id: _b.str
    route: Route
    priority: _b.int
    create_time: timestamp_pb2.Timestamp
    expire_time: timestamp_pb2.Timestamp
    routing_reason: _b.str
    task_id: _b.str
    ready_time: timestamp_pb2.Timestamp
    labels: _c.ScalarMap[_b.str, _b.str]
    def __init__(self, *, waiter_id: _b.str | None = ..., route: Route | None = ..., priority: _b.int | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., expire_time: timestamp_pb2.Timestamp | None = ..., routing_reason: _b.str | None = ..., task_id: _b.str | None = ..., ready_time: timestamp_pb2.Timestamp | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ...) -> None: ...
class ListWaitersRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    waiter_id: _b.str
    principal: _b.str
    labels: _c.ScalarMap[_b.str, _b.str]
    capability: _b.str
    request_id: _b.str
    start_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    quota_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., waiter_id: _b.str | None = ..., principal: _b.str | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., capability: _b.str | None = ..., request_id: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ..., quota_name: _b.str | None = ...) -> None: ...
class ListWaitersResponse(_Message):
    waiters: _c.RepeatedCompositeFieldContainer[Waiter]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, waiters: _t.Iterable[Waiter] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
class BatchError(_Message):
    code: _b.int
    reason: _b.str
    message: _b.str
    metadata: _c.ScalarMap[_b.str, _b.str]
    def __init__(self, *, code: _b.int | None = ..., reason: _b.str | None = ..., message: _b.str | None = ..., metadata: _t.Mapping[_b.str, _b.str] | None = ...) -> None: ...
class BatchLeaseRequest(_Message):
    namespace: _b.str
    requests: _c.RepeatedCompositeFieldContainer[LeaseRequest]
    def __init__(self, *, namespace: _b.str | None = ..., requests: _t.Iterable[LeaseRequest] | None = ...) -> None: ...
class BatchLeaseResponse(_Message):
    results: _c.RepeatedCompositeFieldContainer[BatchLeaseResult]
    def __init__(self, *, results: _t.Iterable[BatchLeaseResult] | None = ...) -> None: ...
class BatchLeaseResult(_Message):
    response: LeaseResponse
    error: BatchError
    def __init__(self, *, response: LeaseResponse | None = ..., error: BatchError | None = ...) -> None: ...
class BatchRenewRequest(_Message):
    namespace: _b.str
    requests: _c.RepeatedCompositeFieldContainer[RenewRequest]
    def __init__(self, *, namespace: _b.str | None = ..., requests: _t.Iterable[RenewRequest] | None = ...) -> None: ...
class BatchRenewResponse(_Message):
    results: _c.RepeatedCompositeFieldContainer[BatchRenewResult]
    def __init__(self, *, results: _t.Iterable[BatchRenewResult] | None = ...) -> None: ...
class BatchRenewResult(_Message):
    response: RenewResponse
    error: BatchError
    def __init__(self, *, response: RenewResponse | None = ..., error: BatchError | None = ...) -> None: ...
class BatchReleaseRequest(_Message):
    namespace: _b.str
    requests: _c.RepeatedCompositeFieldContainer[ReleaseRequest]
    def __init__(self, *, namespace: _b.str | None = ..., requests: _t.Iterable[ReleaseRequest] | None = ...) -> None: ...
class BatchReleaseResponse(_Message):
    results: _c.RepeatedCompositeFieldContainer[BatchReleaseResult]
    def __init__(self, *, results: _t.Iterable[BatchReleaseResult] | None = ...) -> None: ...
class BatchReleaseResult(_Message):
    response: ReleaseResponse
    error: BatchError
    def __init__(self, *, response: ReleaseResponse | None = ..., error: BatchError | None = ...) -> None: ...
