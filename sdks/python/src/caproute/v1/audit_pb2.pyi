# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from caproute.v1 import admin_pb2
from caproute.v1 import agent_pb2
from caproute.v1 import approval_pb2
from caproute.v1 import catalog_pb2
from caproute.v1 import policy_pb2
from caproute.v1 import routing_pb2
from caproute.v1 import task_pb2
from caproute.v1 import token_pb2
from caproute.v1 import trigger_pb2
from google.protobuf import duration_pb2
from google.protobuf import timestamp_pb2
DECISION_KIND_UNSPECIFIED: _b.int
DECISION_KIND_GRANT: _b.int
DECISION_KIND_REFUSAL: _b.int
DECISION_KIND_CHANGE: _b.int
ROUTABILITY_UNSPECIFIED: _b.int
ROUTABILITY_ROUTABLE: _b.int
ROUTABILITY_UNAVAILABLE: _b.int
ROUTABILITY_UNROUTABLE: _b.int
QUOTA_FIT_UNSPECIFIED: _b.int
QUOTA_FIT_HAS_ROOM: _b.int
QUOTA_FIT_OVER_NOW: _b.int
QUOTA_FIT_NEVER_FITS: _b.int
class WatchRequest(_Message):
    namespace: _b.str
    after: _b.str
    kinds: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, namespace: _b.str | None = ..., after: _b.str | None = ..., kinds: _t.Iterable[_b.str] | None = ...) -> None: ...
class WatchResponse(_Message):
    changes: _c.RepeatedCompositeFieldContainer[Change]
    cursor: _b.str
    def __init__(self, *, changes: _t.Iterable[Change] | None = ..., cursor: _b.str | None = ...) -> None: ...
class Change(_Message):
    cursor: _b.str
    kind: _b.str
    action: _b.int
    name: _b.str
    change_time: timestamp_pb2.Timestamp
    actor: _b.str
    namespace: admin_pb2.Namespace
    agent: agent_pb2.Agent
    state: admin_pb2.AgentState
    ejection: agent_pb2.Ejection
    rule: policy_pb2.Rule
    quota: policy_pb2.Quota
    preference: policy_pb2.Preference
    executor: catalog_pb2.Executor
    workload: catalog_pb2.Workload
    workflow: catalog_pb2.Workflow
    schedule: trigger_pb2.Schedule
    subscription: trigger_pb2.Subscription
    connection: trigger_pb2.Connection
    event_type: trigger_pb2.EventType
    token: token_pb2.Token
    approval: approval_pb2.Approval
    lease: routing_pb2.Lease
    waiter: routing_pb2.Waiter
    task: task_pb2.Task
    delivery: trigger_pb2.Delivery
    binding: token_pb2.Binding
    def __init__(self, *, cursor: _b.str | None = ..., kind: _b.str | None = ..., action: _b.int | None = ..., name: _b.str | None = ..., change_time: timestamp_pb2.Timestamp | None = ..., actor: _b.str | None = ..., namespace: admin_pb2.Namespace | None = ..., agent: agent_pb2.Agent | None = ..., state: admin_pb2.AgentState | None = ..., ejection: agent_pb2.Ejection | None = ..., rule: policy_pb2.Rule | None = ..., quota: policy_pb2.Quota | None = ..., preference: policy_pb2.Preference | None = ..., executor: catalog_pb2.Executor | None = ..., workload: catalog_pb2.Workload | None = ..., workflow: catalog_pb2.Workflow | None = ..., schedule: trigger_pb2.Schedule | None = ..., subscription: trigger_pb2.Subscription | None = ..., connection: trigger_pb2.Connection | None = ..., event_type: trigger_pb2.EventType | None = ..., token: token_pb2.Token | None = ..., approval: approval_pb2.Approval | None = ..., lease: routing_pb2.Lease | None = ..., waiter: routing_pb2.Waiter | None = ..., task: task_pb2.Task | None = ..., delivery: trigger_pb2.Delivery | None = ..., binding: token_pb2.Binding | None = ...) -> None: ...
class Decision(_Message):
    decision_id: _b.str
    kind: _b.int
    create_time: timestamp_pb2.Timestamp
    actor: _b.str
    outcome: _b.int
    retryable: _b.bool
    route: routing_pb2.Route
    selected_agent: _b.str
    matched_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    routing_reason: _b.str
    lease_id: _b.str
    task_id: _b.str
    count: _b.int
    last_time: timestamp_pb2.Timestamp
    change: admin_pb2.FleetChange
    traceparent: _b.str
    labels: _c.ScalarMap[_b.str, _b.str]
    priority: _b.int
    def __init__(self, *, decision_id: _b.str | None = ..., kind: _b.int | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., actor: _b.str | None = ..., outcome: _b.int | None = ..., retryable: _b.bool | None = ..., route: routing_pb2.Route | None = ..., selected_agent: _b.str | None = ..., matched_capabilities: _t.Iterable[_b.str] | None = ..., routing_reason: _b.str | None = ..., lease_id: _b.str | None = ..., task_id: _b.str | None = ..., count: _b.int | None = ..., last_time: timestamp_pb2.Timestamp | None = ..., change: admin_pb2.FleetChange | None = ..., traceparent: _b.str | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., priority: _b.int | None = ...) -> None: ...
class ListDecisionsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    kind: _b.int
    outcome: _b.int
    principal: _b.str
    agent: _b.str
    capability: _b.str
    start_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    change_kind: _b.str
    change_name: _b.str
    trace_id: _b.str
    decision_id: _b.str
    labels: _c.ScalarMap[_b.str, _b.str]
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., kind: _b.int | None = ..., outcome: _b.int | None = ..., principal: _b.str | None = ..., agent: _b.str | None = ..., capability: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ..., change_kind: _b.str | None = ..., change_name: _b.str | None = ..., trace_id: _b.str | None = ..., decision_id: _b.str | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ...) -> None: ...
class ListDecisionsResponse(_Message):
    decisions: _c.RepeatedCompositeFieldContainer[Decision]
    next_page_token: _b.str
    def __init__(self, *, decisions: _t.Iterable[Decision] | None = ..., next_page_token: _b.str | None = ...) -> None: ...
class CountDecisionsRequest(_Message):
    namespace: _b.str
    window: duration_pb2.Duration
    interval_count: _b.int
    def __init__(self, *, namespace: _b.str | None = ..., window: duration_pb2.Duration | None = ..., interval_count: _b.int | None = ...) -> None: ...
class CountDecisionsResponse(_Message):
    intervals: _c.RepeatedCompositeFieldContainer[DecisionCount]
    truncated: _b.bool
    def __init__(self, *, intervals: _t.Iterable[DecisionCount] | None = ..., truncated: _b.bool | None = ...) -> None: ...
class DecisionCount(_Message):
    start_time: timestamp_pb2.Timestamp
    granted_count: _b.int
    busy_count: _b.int
    unroutable_count: _b.int
    def __init__(self, *, start_time: timestamp_pb2.Timestamp | None = ..., granted_count: _b.int | None = ..., busy_count: _b.int | None = ..., unroutable_count: _b.int | None = ...) -> None: ...
class GetOverviewRequest(_Message):
    namespace: _b.str
    window: duration_pb2.Duration
    def __init__(self, *, namespace: _b.str | None = ..., window: duration_pb2.Duration | None = ...) -> None: ...
class GetOverviewResponse(_Message):
    agent_count: _b.int
    slots: _b.float
    active_lease_count: _b.int
    waiter_count: _b.int
    delayed_count: _b.int
    awaited_capabilities: _c.RepeatedCompositeFieldContainer[AwaitedCapability]
    awaited_capability_count: _b.int
    troubled_groups: _c.RepeatedCompositeFieldContainer[TroubledGroup]
    troubled_group_count: _b.int
    tight_quotas: _c.RepeatedCompositeFieldContainer[TightQuota]
    quota_waiters_truncated: _b.bool
    pending_approval_count: _b.int
    pending_connection_count: _b.int
    intervals: _c.RepeatedCompositeFieldContainer[WorkInterval]
    intervals_truncated: _b.bool
    interval_length: duration_pb2.Duration
    def __init__(self, *, agent_count: _b.int | None = ..., slots: _b.float | None = ..., active_lease_count: _b.int | None = ..., waiter_count: _b.int | None = ..., delayed_count: _b.int | None = ..., awaited_capabilities: _t.Iterable[AwaitedCapability] | None = ..., awaited_capability_count: _b.int | None = ..., troubled_groups: _t.Iterable[TroubledGroup] | None = ..., troubled_group_count: _b.int | None = ..., tight_quotas: _t.Iterable[TightQuota] | None = ..., quota_waiters_truncated: _b.bool | None = ..., pending_approval_count: _b.int | None = ..., pending_connection_count: _b.int | None = ..., intervals: _t.Iterable[WorkInterval] | None = ..., intervals_truncated: _b.bool | None = ..., interval_length: duration_pb2.Duration | None = ...) -> None: ...
class AwaitedCapability(_Message):
    capability: _b.str
    waiter_count: _b.int
    oldest: routing_pb2.Waiter
    def __init__(self, *, capability: _b.str | None = ..., waiter_count: _b.int | None = ..., oldest: routing_pb2.Waiter | None = ...) -> None: ...
class TroubledGroup(_Message):
    group: _b.str
    agent_count: _b.int
    offline_count: _b.int
    ejected_count: _b.int
    down_count: _b.int
    stream_closed_count: _b.int
    def __init__(self, *, group: _b.str | None = ..., agent_count: _b.int | None = ..., offline_count: _b.int | None = ..., ejected_count: _b.int | None = ..., down_count: _b.int | None = ..., stream_closed_count: _b.int | None = ...) -> None: ...
class TightQuota(_Message):
    quota: policy_pb2.Quota
    waiter_count: _b.int
    def __init__(self, *, quota: policy_pb2.Quota | None = ..., waiter_count: _b.int | None = ...) -> None: ...
class WorkInterval(_Message):
    start_time: timestamp_pb2.Timestamp
    granted_count: _b.int
    busy_count: _b.int
    unroutable_count: _b.int
    task_count: _b.int
    failed_task_count: _b.int
    unroutable_task_count: _b.int
    started_task_count: _b.int
    total_wait: duration_pb2.Duration
    longest_wait: duration_pb2.Duration
    def __init__(self, *, start_time: timestamp_pb2.Timestamp | None = ..., granted_count: _b.int | None = ..., busy_count: _b.int | None = ..., unroutable_count: _b.int | None = ..., task_count: _b.int | None = ..., failed_task_count: _b.int | None = ..., unroutable_task_count: _b.int | None = ..., started_task_count: _b.int | None = ..., total_wait: duration_pb2.Duration | None = ..., longest_wait: duration_pb2.Duration | None = ...) -> None: ...
class CountPreferredGrantsRequest(_Message):
    namespace: _b.str
    def __init__(self, *, namespace: _b.str | None = ...) -> None: ...
class CountPreferredGrantsResponse(_Message):
    preferences: _c.RepeatedCompositeFieldContainer[PreferredGrants]
    def __init__(self, *, preferences: _t.Iterable[PreferredGrants] | None = ...) -> None: ...
class PreferredGrants(_Message):
    preference_name: _b.str
    target_counts: _c.RepeatedScalarFieldContainer[_b.int]
    other_count: _b.int
    start_time: timestamp_pb2.Timestamp
    def __init__(self, *, preference_name: _b.str | None = ..., target_counts: _t.Iterable[_b.int] | None = ..., other_count: _b.int | None = ..., start_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class Work(_Message):
    route: routing_pb2.Route
    workload_id: _b.str
    workload_name: _b.str
    last_seen_time: timestamp_pb2.Timestamp
    trigger_id: _b.str
    waiter_count: _b.int
    task_ids: _c.RepeatedScalarFieldContainer[_b.str]
    trigger_name: _b.str
    def __init__(self, *, route: routing_pb2.Route | None = ..., workload_id: _b.str | None = ..., workload_name: _b.str | None = ..., last_seen_time: timestamp_pb2.Timestamp | None = ..., trigger_id: _b.str | None = ..., waiter_count: _b.int | None = ..., task_ids: _t.Iterable[_b.str] | None = ..., trigger_name: _b.str | None = ...) -> None: ...
class GetDriftRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ...) -> None: ...
class GetDriftResponse(_Message):
    broken_routes: _c.RepeatedCompositeFieldContainer[BrokenRoute]
    thin_workloads: _c.RepeatedCompositeFieldContainer[ThinWorkload]
    unused_patterns: _c.RepeatedCompositeFieldContainer[UnusedPattern]
    down_capabilities: _c.RepeatedCompositeFieldContainer[DownCapability]
    truncated: _b.bool
    next_page_token: _b.str
    ejections: _c.RepeatedCompositeFieldContainer[agent_pb2.Ejection]
    troubled_schedules: _c.RepeatedCompositeFieldContainer[trigger_pb2.ScheduleTrouble]
    flawed_texts: _c.RepeatedCompositeFieldContainer[FlawedText]
    unmatched_targets: _c.RepeatedCompositeFieldContainer[UnmatchedTarget]
    def __init__(self, *, broken_routes: _t.Iterable[BrokenRoute] | None = ..., thin_workloads: _t.Iterable[ThinWorkload] | None = ..., unused_patterns: _t.Iterable[UnusedPattern] | None = ..., down_capabilities: _t.Iterable[DownCapability] | None = ..., truncated: _b.bool | None = ..., next_page_token: _b.str | None = ..., ejections: _t.Iterable[agent_pb2.Ejection] | None = ..., troubled_schedules: _t.Iterable[trigger_pb2.ScheduleTrouble] | None = ..., flawed_texts: _t.Iterable[FlawedText] | None = ..., unmatched_targets: _t.Iterable[UnmatchedTarget] | None = ...) -> None: ...
class UnmatchedTarget(_Message):
    kind: _b.str
    name: _b.str
    message: _b.str
    def __init__(self, *, kind: _b.str | None = ..., name: _b.str | None = ..., message: _b.str | None = ...) -> None: ...
class FlawedText(_Message):
    kind: _b.str
    name: _b.str
    message: _b.str
    def __init__(self, *, kind: _b.str | None = ..., name: _b.str | None = ..., message: _b.str | None = ...) -> None: ...
class BrokenRoute(_Message):
    work: Work
    routability: _b.int
    routing_reason: _b.str
    cause: Decision
    def __init__(self, *, work: Work | None = ..., routability: _b.int | None = ..., routing_reason: _b.str | None = ..., cause: Decision | None = ...) -> None: ...
class ThinWorkload(_Message):
    work: Work
    group: _b.str
    def __init__(self, *, work: Work | None = ..., group: _b.str | None = ...) -> None: ...
class UnusedPattern(_Message):
    pattern: _b.str
    groups: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, pattern: _b.str | None = ..., groups: _t.Iterable[_b.str] | None = ...) -> None: ...
class DownCapability(_Message):
    agent: _b.str
    capability: _b.str
    start_time: timestamp_pb2.Timestamp
    def __init__(self, *, agent: _b.str | None = ..., capability: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class PreviewChangeRequest(_Message):
    namespace: _b.str
    fleet: admin_pb2.ApplyFleetRequest
    delete_agents: _c.RepeatedScalarFieldContainer[_b.str]
    delete_rules: _c.RepeatedScalarFieldContainer[_b.str]
    delete_quotas: _c.RepeatedScalarFieldContainer[_b.str]
    delete_preferences: _c.RepeatedScalarFieldContainer[_b.str]
    writes: _c.RepeatedCompositeFieldContainer[Write]
    page_size: _b.int
    page_token: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., fleet: admin_pb2.ApplyFleetRequest | None = ..., delete_agents: _t.Iterable[_b.str] | None = ..., delete_rules: _t.Iterable[_b.str] | None = ..., delete_quotas: _t.Iterable[_b.str] | None = ..., delete_preferences: _t.Iterable[_b.str] | None = ..., writes: _t.Iterable[Write] | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ...) -> None: ...
class Write(_Message):
    put_namespace: admin_pb2.PutNamespaceRequest
    put_agent: agent_pb2.PutAgentRequest
    set_agent_state: agent_pb2.SetAgentStateRequest
    readmit_agent: agent_pb2.ReadmitAgentRequest
    transfer_agent: agent_pb2.TransferAgentRequest
    delete_agent: agent_pb2.DeleteAgentRequest
    put_rule: policy_pb2.PutRuleRequest
    delete_rule: policy_pb2.DeleteRuleRequest
    put_quota: policy_pb2.PutQuotaRequest
    delete_quota: policy_pb2.DeleteQuotaRequest
    put_preference: policy_pb2.PutPreferenceRequest
    delete_preference: policy_pb2.DeletePreferenceRequest
    put_executor: catalog_pb2.PutExecutorRequest
    delete_executor: catalog_pb2.DeleteExecutorRequest
    put_workflow: catalog_pb2.PutWorkflowRequest
    delete_workflow: catalog_pb2.DeleteWorkflowRequest
    create_workload: catalog_pb2.CreateWorkloadRequest
    update_workload: catalog_pb2.UpdateWorkloadRequest
    delete_workload: catalog_pb2.DeleteWorkloadRequest
    create_schedule: trigger_pb2.CreateScheduleRequest
    set_schedule_state: trigger_pb2.SetScheduleStateRequest
    delete_schedule: trigger_pb2.DeleteScheduleRequest
    create_subscription: trigger_pb2.CreateSubscriptionRequest
    set_subscription_state: trigger_pb2.SetSubscriptionStateRequest
    delete_subscription: trigger_pb2.DeleteSubscriptionRequest
    create_connection: trigger_pb2.CreateConnectionRequest
    update_connection: trigger_pb2.UpdateConnectionRequest
    delete_connection: trigger_pb2.DeleteConnectionRequest
    revoke_token: token_pb2.RevokeTokenRequest
    put_schedule: trigger_pb2.PutScheduleRequest
    put_subscription: trigger_pb2.PutSubscriptionRequest
    put_connection: trigger_pb2.PutConnectionRequest
    put_binding: token_pb2.PutBindingRequest
    delete_binding: token_pb2.DeleteBindingRequest
    def __init__(self, *, put_namespace: admin_pb2.PutNamespaceRequest | None = ..., put_agent: agent_pb2.PutAgentRequest | None = ..., set_agent_state: agent_pb2.SetAgentStateRequest | None = ..., readmit_agent: agent_pb2.ReadmitAgentRequest | None = ..., transfer_agent: agent_pb2.TransferAgentRequest | None = ..., delete_agent: agent_pb2.DeleteAgentRequest | None = ..., put_rule: policy_pb2.PutRuleRequest | None = ..., delete_rule: policy_pb2.DeleteRuleRequest | None = ..., put_quota: policy_pb2.PutQuotaRequest | None = ..., delete_quota: policy_pb2.DeleteQuotaRequest | None = ..., put_preference: policy_pb2.PutPreferenceRequest | None = ..., delete_preference: policy_pb2.DeletePreferenceRequest | None = ..., put_executor: catalog_pb2.PutExecutorRequest | None = ..., delete_executor: catalog_pb2.DeleteExecutorRequest | None = ..., put_workflow: catalog_pb2.PutWorkflowRequest | None = ..., delete_workflow: catalog_pb2.DeleteWorkflowRequest | None = ..., create_workload: catalog_pb2.CreateWorkloadRequest | None = ..., update_workload: catalog_pb2.UpdateWorkloadRequest | None = ..., delete_workload: catalog_pb2.DeleteWorkloadRequest | None = ..., create_schedule: trigger_pb2.CreateScheduleRequest | None = ..., set_schedule_state: trigger_pb2.SetScheduleStateRequest | None = ..., delete_schedule: trigger_pb2.DeleteScheduleRequest | None = ..., create_subscription: trigger_pb2.CreateSubscriptionRequest | None = ..., set_subscription_state: trigger_pb2.SetSubscriptionStateRequest | None = ..., delete_subscription: trigger_pb2.DeleteSubscriptionRequest | None = ..., create_connection: trigger_pb2.CreateConnectionRequest | None = ..., update_connection: trigger_pb2.UpdateConnectionRequest | None = ..., delete_connection: trigger_pb2.DeleteConnectionRequest | None = ..., revoke_token: token_pb2.RevokeTokenRequest | None = ..., put_schedule: trigger_pb2.PutScheduleRequest | None = ..., put_subscription: trigger_pb2.PutSubscriptionRequest | None = ..., put_connection: trigger_pb2.PutConnectionRequest | None = ..., put_binding: token_pb2.PutBindingRequest | None = ..., delete_binding: token_pb2.DeleteBindingRequest | None = ...) -> None: ...
class PreviewChangeResponse(_Message):
    changes: _c.RepeatedCompositeFieldContainer[admin_pb2.FleetChange]
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    lost_routes: _c.RepeatedCompositeFieldContainer[RouteChange]
    gained_routes: _c.RepeatedCompositeFieldContainer[RouteChange]
    truncated: _b.bool
    next_page_token: _b.str
    covered_work: _c.RepeatedCompositeFieldContainer[CoveredWork]
    moved_work: _c.RepeatedCompositeFieldContainer[MovedWork]
    gained_authority: _c.RepeatedCompositeFieldContainer[admin_pb2.GainedAuthority]
    revoked_leases: _c.RepeatedCompositeFieldContainer[RevokedLease]
    ended_tasks: _c.RepeatedCompositeFieldContainer[EndedTask]
    totals: PreviewTotals
    digest: _b.str
    kept: _c.RepeatedCompositeFieldContainer[admin_pb2.Kept]
    def __init__(self, *, changes: _t.Iterable[admin_pb2.FleetChange] | None = ..., warnings: _t.Iterable[_b.str] | None = ..., lost_routes: _t.Iterable[RouteChange] | None = ..., gained_routes: _t.Iterable[RouteChange] | None = ..., truncated: _b.bool | None = ..., next_page_token: _b.str | None = ..., covered_work: _t.Iterable[CoveredWork] | None = ..., moved_work: _t.Iterable[MovedWork] | None = ..., gained_authority: _t.Iterable[admin_pb2.GainedAuthority] | None = ..., revoked_leases: _t.Iterable[RevokedLease] | None = ..., ended_tasks: _t.Iterable[EndedTask] | None = ..., totals: PreviewTotals | None = ..., digest: _b.str | None = ..., kept: _t.Iterable[admin_pb2.Kept] | None = ...) -> None: ...
class PreviewTotals(_Message):
    lost_route_count: _b.int
    gained_route_count: _b.int
    stranded_waiter_count: _b.int
    gained_authority_count: _b.int
    revoked_lease_count: _b.int
    ended_task_count: _b.int
    def __init__(self, *, lost_route_count: _b.int | None = ..., gained_route_count: _b.int | None = ..., stranded_waiter_count: _b.int | None = ..., gained_authority_count: _b.int | None = ..., revoked_lease_count: _b.int | None = ..., ended_task_count: _b.int | None = ...) -> None: ...
class RevokedLease(_Message):
    lease_id: _b.str
    agent: _b.str
    route: routing_pb2.Route
    task_id: _b.str
    reason: _b.str
    at_renewal: _b.bool
    def __init__(self, *, lease_id: _b.str | None = ..., agent: _b.str | None = ..., route: routing_pb2.Route | None = ..., task_id: _b.str | None = ..., reason: _b.str | None = ..., at_renewal: _b.bool | None = ...) -> None: ...
class EndedTask(_Message):
    task_id: _b.str
    state: _b.int
    error: _b.str
    def __init__(self, *, task_id: _b.str | None = ..., state: _b.int | None = ..., error: _b.str | None = ...) -> None: ...
class CoveredWork(_Message):
    work: Work
    quota_name: _b.str
    fit: _b.int
    def __init__(self, *, work: Work | None = ..., quota_name: _b.str | None = ..., fit: _b.int | None = ...) -> None: ...
class MovedWork(_Message):
    work: Work
    before: _c.RepeatedCompositeFieldContainer[WorkShare]
    after: _c.RepeatedCompositeFieldContainer[WorkShare]
    def __init__(self, *, work: Work | None = ..., before: _t.Iterable[WorkShare] | None = ..., after: _t.Iterable[WorkShare] | None = ...) -> None: ...
class WorkShare(_Message):
    groups: _c.RepeatedScalarFieldContainer[_b.str]
    group_count: _b.int
    version: _b.str
    share: _b.float
    def __init__(self, *, groups: _t.Iterable[_b.str] | None = ..., group_count: _b.int | None = ..., version: _b.str | None = ..., share: _b.float | None = ...) -> None: ...
class RouteChange(_Message):
    work: Work
    before: _b.int
    after: _b.int
    routing_reason: _b.str
    def __init__(self, *, work: Work | None = ..., before: _b.int | None = ..., after: _b.int | None = ..., routing_reason: _b.str | None = ...) -> None: ...
