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
TROUBLE_KIND_UNSPECIFIED: _b.int
TROUBLE_KIND_SKIPPING: _b.int
TROUBLE_KIND_FAILING: _b.int
PROVIDER_UNSPECIFIED: _b.int
PROVIDER_GITHUB: _b.int
PROVIDER_STANDARD_WEBHOOKS: _b.int
DELIVERY_OUTCOME_UNSPECIFIED: _b.int
DELIVERY_OUTCOME_DISPATCHED: _b.int
DELIVERY_OUTCOME_SKIPPED: _b.int
DELIVERY_OUTCOME_FAILED: _b.int
class Schedule(_Message):
    schedule_id: _b.str
    cron: _b.str
    time_zone: _b.str
    start_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    input: struct_pb2.Struct
    allow_overlap: _b.bool
    required_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    workload_id: _b.str
    agent: _b.str
    principal: _b.str
    description: _b.str
    paused: _b.bool
    creator: _b.str
    create_time: timestamp_pb2.Timestamp
    next_times: _c.RepeatedCompositeFieldContainer[timestamp_pb2.Timestamp]
    blocked_reason: _b.str
    timeout: duration_pb2.Duration
    max_attempts: _b.int
    initial_backoff: duration_pb2.Duration
    max_backoff: duration_pb2.Duration
    ttl: duration_pb2.Duration
    max_wait: duration_pb2.Duration
    wait_for_agent: _b.bool
    priority: _b.int
    labels: _c.ScalarMap[_b.str, _b.str]
    delegation_scope: routing_pb2.DelegationScope
    preferred_agents: _c.RepeatedScalarFieldContainer[_b.str]
    excluded_agents: _c.RepeatedScalarFieldContainer[_b.str]
    executor: _b.str
    workflow: _b.str
    trouble: ScheduleTrouble
    etag: _b.str
    costs: _c.ScalarMap[_b.str, _b.float]
    affinity_key: _b.str
    name: _b.str
    workload: _b.str
    namespace_owned: _b.bool
    def __init__(self, *, schedule_id: _b.str | None = ..., cron: _b.str | None = ..., time_zone: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ..., input: struct_pb2.Struct | None = ..., allow_overlap: _b.bool | None = ..., required_capabilities: _t.Iterable[_b.str] | None = ..., workload_id: _b.str | None = ..., agent: _b.str | None = ..., principal: _b.str | None = ..., description: _b.str | None = ..., paused: _b.bool | None = ..., creator: _b.str | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., next_times: _t.Iterable[timestamp_pb2.Timestamp] | None = ..., blocked_reason: _b.str | None = ..., timeout: duration_pb2.Duration | None = ..., max_attempts: _b.int | None = ..., initial_backoff: duration_pb2.Duration | None = ..., max_backoff: duration_pb2.Duration | None = ..., ttl: duration_pb2.Duration | None = ..., max_wait: duration_pb2.Duration | None = ..., wait_for_agent: _b.bool | None = ..., priority: _b.int | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., delegation_scope: routing_pb2.DelegationScope | None = ..., preferred_agents: _t.Iterable[_b.str] | None = ..., excluded_agents: _t.Iterable[_b.str] | None = ..., executor: _b.str | None = ..., workflow: _b.str | None = ..., trouble: ScheduleTrouble | None = ..., etag: _b.str | None = ..., costs: _t.Mapping[_b.str, _b.float] | None = ..., affinity_key: _b.str | None = ..., name: _b.str | None = ..., workload: _b.str | None = ..., namespace_owned: _b.bool | None = ...) -> None: ...
class ScheduleTrouble(_Message):
    schedule_id: _b.str
    kind: _b.int
    message: _b.str
    task_id: _b.str
    cause_time: timestamp_pb2.Timestamp
    skipped_count: _b.int
    last_success_time: timestamp_pb2.Timestamp
    schedule_name: _b.str
    def __init__(self, *, schedule_id: _b.str | None = ..., kind: _b.int | None = ..., message: _b.str | None = ..., task_id: _b.str | None = ..., cause_time: timestamp_pb2.Timestamp | None = ..., skipped_count: _b.int | None = ..., last_success_time: timestamp_pb2.Timestamp | None = ..., schedule_name: _b.str | None = ...) -> None: ...
class Subscription(_Message):
    subscription_id: _b.str
    connection: _b.str
    event_type: _b.str
    filter: _c.ScalarMap[_b.str, _b.str]
    input_mapping: _c.MessageMap[_b.str, InputSource]
    required_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    workload_id: _b.str
    agent: _b.str
    principal: _b.str
    description: _b.str
    paused: _b.bool
    creator: _b.str
    create_time: timestamp_pb2.Timestamp
    blocked_reason: _b.str
    timeout: duration_pb2.Duration
    max_attempts: _b.int
    initial_backoff: duration_pb2.Duration
    max_backoff: duration_pb2.Duration
    ttl: duration_pb2.Duration
    max_wait: duration_pb2.Duration
    wait_for_agent: _b.bool
    priority: _b.int
    labels: _c.ScalarMap[_b.str, _b.str]
    delegation_scope: routing_pb2.DelegationScope
    preferred_agents: _c.RepeatedScalarFieldContainer[_b.str]
    excluded_agents: _c.RepeatedScalarFieldContainer[_b.str]
    executor: _b.str
    workflow: _b.str
    etag: _b.str
    costs: _c.ScalarMap[_b.str, _b.float]
    affinity_key: _b.str
    name: _b.str
    workload: _b.str
    namespace_owned: _b.bool
    trouble: SubscriptionTrouble
    def __init__(self, *, subscription_id: _b.str | None = ..., connection: _b.str | None = ..., event_type: _b.str | None = ..., filter: _t.Mapping[_b.str, _b.str] | None = ..., input_mapping: _t.Mapping[_b.str, InputSource] | None = ..., required_capabilities: _t.Iterable[_b.str] | None = ..., workload_id: _b.str | None = ..., agent: _b.str | None = ..., principal: _b.str | None = ..., description: _b.str | None = ..., paused: _b.bool | None = ..., creator: _b.str | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., blocked_reason: _b.str | None = ..., timeout: duration_pb2.Duration | None = ..., max_attempts: _b.int | None = ..., initial_backoff: duration_pb2.Duration | None = ..., max_backoff: duration_pb2.Duration | None = ..., ttl: duration_pb2.Duration | None = ..., max_wait: duration_pb2.Duration | None = ..., wait_for_agent: _b.bool | None = ..., priority: _b.int | None = ..., labels: _t.Mapping[_b.str, _b.str] | None = ..., delegation_scope: routing_pb2.DelegationScope | None = ..., preferred_agents: _t.Iterable[_b.str] | None = ..., excluded_agents: _t.Iterable[_b.str] | None = ..., executor: _b.str | None = ..., workflow: _b.str | None = ..., etag: _b.str | None = ..., costs: _t.Mapping[_b.str, _b.float] | None = ..., affinity_key: _b.str | None = ..., name: _b.str | None = ..., workload: _b.str | None = ..., namespace_owned: _b.bool | None = ..., trouble: SubscriptionTrouble | None = ...) -> None: ...
class SubscriptionTrouble(_Message):
    message: _b.str
    task_id: _b.str
    cause_time: timestamp_pb2.Timestamp
    def __init__(self, *, message: _b.str | None = ..., task_id: _b.str | None = ..., cause_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class InputSource(_Message):
    pointer: _b.str
    literal: struct_pb2.Value
    def __init__(self, *, pointer: _b.str | None = ..., literal: struct_pb2.Value | None = ...) -> None: ...
class Connection(_Message):
    name: _b.str
    provider: _b.int
    secret: _b.str
    allowed_principals: _c.RepeatedScalarFieldContainer[_b.str]
    connection_id: _b.str
    webhook_path: _b.str
    pending: _b.bool
    requester: _b.str
    request_reason: _b.str
    create_time: timestamp_pb2.Timestamp
    etag: _b.str
    secret_env: _b.str
    secret_overlap: duration_pb2.Duration
    old_secret_expire_time: timestamp_pb2.Timestamp
    def __init__(self, *, name: _b.str | None = ..., provider: _b.int | None = ..., secret: _b.str | None = ..., allowed_principals: _t.Iterable[_b.str] | None = ..., connection_id: _b.str | None = ..., webhook_path: _b.str | None = ..., pending: _b.bool | None = ..., requester: _b.str | None = ..., request_reason: _b.str | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., etag: _b.str | None = ..., secret_env: _b.str | None = ..., secret_overlap: duration_pb2.Duration | None = ..., old_secret_expire_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class EventType(_Message):
    name: _b.str
    description: _b.str
    sample_payload: struct_pb2.Struct
    provider: _b.int
    filter_fields: _c.RepeatedScalarFieldContainer[_b.str]
    built_in: _b.bool
    etag: _b.str
    def __init__(self, *, name: _b.str | None = ..., description: _b.str | None = ..., sample_payload: struct_pb2.Struct | None = ..., provider: _b.int | None = ..., filter_fields: _t.Iterable[_b.str] | None = ..., built_in: _b.bool | None = ..., etag: _b.str | None = ...) -> None: ...
class Delivery(_Message):
    delivery_id: _b.str
    trigger_id: _b.str
    outcome: _b.int
    task_id: _b.str
    task_state: _b.int
    error: _b.str
    output: struct_pb2.Struct
    schedule_time: timestamp_pb2.Timestamp
    event_id: _b.str
    create_time: timestamp_pb2.Timestamp
    event_type: _b.str
    rerun_time: timestamp_pb2.Timestamp
    def __init__(self, *, delivery_id: _b.str | None = ..., trigger_id: _b.str | None = ..., outcome: _b.int | None = ..., task_id: _b.str | None = ..., task_state: _b.int | None = ..., error: _b.str | None = ..., output: struct_pb2.Struct | None = ..., schedule_time: timestamp_pb2.Timestamp | None = ..., event_id: _b.str | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., event_type: _b.str | None = ..., rerun_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class CreateScheduleRequest(_Message):
    namespace: _b.str
    schedule: Schedule
    request_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., schedule: Schedule | None = ..., request_id: _b.str | None = ...) -> None: ...
class CreateScheduleResponse(_Message):
    schedule: Schedule
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, schedule: Schedule | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class PutScheduleRequest(_Message):
    namespace: _b.str
    schedule: Schedule
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., schedule: Schedule | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutScheduleResponse(_Message):
    schedule: Schedule
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, schedule: Schedule | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class GetScheduleRequest(_Message):
    namespace: _b.str
    schedule_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., schedule_id: _b.str | None = ...) -> None: ...
class GetScheduleResponse(_Message):
    schedule: Schedule
    def __init__(self, *, schedule: Schedule | None = ...) -> None: ...
class ListSchedulesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListSchedulesResponse(_Message):
    schedules: _c.RepeatedCompositeFieldContainer[Schedule]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, schedules: _t.Iterable[Schedule] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class SetScheduleStateRequest(_Message):
    namespace: _b.str
    schedule_id: _b.str
    paused: _b.bool
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., schedule_id: _b.str | None = ..., paused: _b.bool | None = ..., etag: _b.str | None = ...) -> None: ...
class SetScheduleStateResponse(_Message):
    schedule: Schedule
    def __init__(self, *, schedule: Schedule | None = ...) -> None: ...
class DeleteScheduleRequest(_Message):
    namespace: _b.str
    schedule_id: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., schedule_id: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteScheduleResponse(_Message):
    def __init__(self) -> None: ...
class DryRunScheduleRequest(_Message):
    namespace: _b.str
    schedule: Schedule
    def __init__(self, *, namespace: _b.str | None = ..., schedule: Schedule | None = ...) -> None: ...
class DryRunScheduleResponse(_Message):
    next_times: _c.RepeatedCompositeFieldContainer[timestamp_pb2.Timestamp]
    def __init__(self, *, next_times: _t.Iterable[timestamp_pb2.Timestamp] | None = ...) -> None: ...
class CreateSubscriptionRequest(_Message):
    namespace: _b.str
    subscription: Subscription
    request_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., subscription: Subscription | None = ..., request_id: _b.str | None = ...) -> None: ...
class CreateSubscriptionResponse(_Message):
    subscription: Subscription
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, subscription: Subscription | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class PutSubscriptionRequest(_Message):
    namespace: _b.str
    subscription: Subscription
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., subscription: Subscription | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutSubscriptionResponse(_Message):
    subscription: Subscription
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, subscription: Subscription | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class GetSubscriptionRequest(_Message):
    namespace: _b.str
    subscription_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., subscription_id: _b.str | None = ...) -> None: ...
class GetSubscriptionResponse(_Message):
    subscription: Subscription
    def __init__(self, *, subscription: Subscription | None = ...) -> None: ...
class ListSubscriptionsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListSubscriptionsResponse(_Message):
    subscriptions: _c.RepeatedCompositeFieldContainer[Subscription]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, subscriptions: _t.Iterable[Subscription] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class SetSubscriptionStateRequest(_Message):
    namespace: _b.str
    subscription_id: _b.str
    paused: _b.bool
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., subscription_id: _b.str | None = ..., paused: _b.bool | None = ..., etag: _b.str | None = ...) -> None: ...
class SetSubscriptionStateResponse(_Message):
    subscription: Subscription
    def __init__(self, *, subscription: Subscription | None = ...) -> None: ...
class DeleteSubscriptionRequest(_Message):
    namespace: _b.str
    subscription_id: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., subscription_id: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteSubscriptionResponse(_Message):
    def __init__(self) -> None: ...
class DryRunSubscriptionRequest(_Message):
    namespace: _b.str
    subscription: Subscription
    payload: struct_pb2.Struct
    def __init__(self, *, namespace: _b.str | None = ..., subscription: Subscription | None = ..., payload: struct_pb2.Struct | None = ...) -> None: ...
class DryRunSubscriptionResponse(_Message):
    matched: _b.bool
    input: struct_pb2.Struct
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, matched: _b.bool | None = ..., input: struct_pb2.Struct | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class CreateConnectionRequest(_Message):
    namespace: _b.str
    connection: Connection
    def __init__(self, *, namespace: _b.str | None = ..., connection: Connection | None = ...) -> None: ...
class CreateConnectionResponse(_Message):
    connection: Connection
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, connection: Connection | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class PutConnectionRequest(_Message):
    namespace: _b.str
    connection: Connection
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., connection: Connection | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutConnectionResponse(_Message):
    connection: Connection
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, connection: Connection | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class UpdateConnectionRequest(_Message):
    namespace: _b.str
    connection: Connection
    clear_allowed_principals: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., connection: Connection | None = ..., clear_allowed_principals: _b.bool | None = ...) -> None: ...
class UpdateConnectionResponse(_Message):
    connection: Connection
    def __init__(self, *, connection: Connection | None = ...) -> None: ...
class GetConnectionRequest(_Message):
    namespace: _b.str
    connection_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., connection_name: _b.str | None = ...) -> None: ...
class GetConnectionResponse(_Message):
    connection: Connection
    def __init__(self, *, connection: Connection | None = ...) -> None: ...
class ListConnectionsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    pending: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., pending: _b.bool | None = ...) -> None: ...
class ListConnectionsResponse(_Message):
    connections: _c.RepeatedCompositeFieldContainer[Connection]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, connections: _t.Iterable[Connection] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class DeleteConnectionRequest(_Message):
    namespace: _b.str
    connection_name: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., connection_name: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteConnectionResponse(_Message):
    def __init__(self) -> None: ...
class PutEventTypeRequest(_Message):
    namespace: _b.str
    event_type: EventType
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., event_type: EventType | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutEventTypeResponse(_Message):
    event_type: EventType
    def __init__(self, *, event_type: EventType | None = ...) -> None: ...
class GetEventTypeRequest(_Message):
    namespace: _b.str
    event_type_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., event_type_name: _b.str | None = ...) -> None: ...
class GetEventTypeResponse(_Message):
    event_type: EventType
    def __init__(self, *, event_type: EventType | None = ...) -> None: ...
class ListEventTypesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListEventTypesResponse(_Message):
    event_types: _c.RepeatedCompositeFieldContainer[EventType]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, event_types: _t.Iterable[EventType] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class DeleteEventTypeRequest(_Message):
    namespace: _b.str
    event_type_name: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., event_type_name: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteEventTypeResponse(_Message):
    def __init__(self) -> None: ...
class ListDeliveriesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    trigger_id: _b.str
    outcome: _b.int
    delivery_id: _b.str
    event_id: _b.str
    start_time: timestamp_pb2.Timestamp
    end_time: timestamp_pb2.Timestamp
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., trigger_id: _b.str | None = ..., outcome: _b.int | None = ..., delivery_id: _b.str | None = ..., event_id: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., end_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class ListDeliveriesResponse(_Message):
    deliveries: _c.RepeatedCompositeFieldContainer[Delivery]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, deliveries: _t.Iterable[Delivery] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class RerunDeliveryRequest(_Message):
    namespace: _b.str
    delivery_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., delivery_id: _b.str | None = ...) -> None: ...
class RerunDeliveryResponse(_Message):
    delivery: Delivery
    def __init__(self, *, delivery: Delivery | None = ...) -> None: ...
