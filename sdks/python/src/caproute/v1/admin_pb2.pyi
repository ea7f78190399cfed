# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from caproute.v1 import agent_pb2
from caproute.v1 import catalog_pb2
from caproute.v1 import policy_pb2
from caproute.v1 import routing_pb2
from caproute.v1 import token_pb2
from caproute.v1 import trigger_pb2
CHANGE_ACTION_UNSPECIFIED: _b.int
CHANGE_ACTION_CREATED: _b.int
CHANGE_ACTION_UPDATED: _b.int
CHANGE_ACTION_UNCHANGED: _b.int
CHANGE_ACTION_DELETED: _b.int
class Namespace(_Message):
    name: _b.str
    allow_all: _b.bool
    default_agent: _b.str
    agent_count: _b.int
    active_leases: _b.int
    waiter_count: _b.int
    ejection: _b.bool
    etag: _b.str
    def __init__(self, *, name: _b.str | None = ..., allow_all: _b.bool | None = ..., default_agent: _b.str | None = ..., agent_count: _b.int | None = ..., active_leases: _b.int | None = ..., waiter_count: _b.int | None = ..., ejection: _b.bool | None = ..., etag: _b.str | None = ...) -> None: ...
class PutNamespaceRequest(_Message):
    namespace: _b.str
    allow_all: _b.bool
    default_agent: _b.str
    ejection: _b.bool
    etag: _b.str
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., allow_all: _b.bool | None = ..., default_agent: _b.str | None = ..., ejection: _b.bool | None = ..., etag: _b.str | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutNamespaceResponse(_Message):
    namespace: Namespace
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, namespace: Namespace | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class DeleteNamespaceRequest(_Message):
    namespace: _b.str
    force: _b.bool
    validate_only: _b.bool
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., force: _b.bool | None = ..., validate_only: _b.bool | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteNamespaceResponse(_Message):
    agent_count: _b.int
    active_leases: _b.int
    waiter_count: _b.int
    live_tasks: _b.int
    deleting: _b.bool
    def __init__(self, *, agent_count: _b.int | None = ..., active_leases: _b.int | None = ..., waiter_count: _b.int | None = ..., live_tasks: _b.int | None = ..., deleting: _b.bool | None = ...) -> None: ...
class GetNamespaceRequest(_Message):
    namespace: _b.str
    def __init__(self, *, namespace: _b.str | None = ...) -> None: ...
class GetNamespaceResponse(_Message):
    namespace: Namespace
    def __init__(self, *, namespace: Namespace | None = ...) -> None: ...
class ListNamespacesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ...) -> None: ...
class ListNamespacesResponse(_Message):
    namespaces: _c.RepeatedCompositeFieldContainer[Namespace]
    next_page_token: _b.str
    def __init__(self, *, namespaces: _t.Iterable[Namespace] | None = ..., next_page_token: _b.str | None = ...) -> None: ...
class ListAgentStatesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    agent_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., agent_name: _b.str | None = ...) -> None: ...
class ListAgentStatesResponse(_Message):
    agent_states: _c.RepeatedCompositeFieldContainer[AgentState]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, agent_states: _t.Iterable[AgentState] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class ApplyFleetRequest(_Message):
    namespace: _b.str
    create_namespace: _b.bool
    validate_only: _b.bool
    allow_all: _b.bool
    default_agent: _b.str
    agents: _c.RepeatedCompositeFieldContainer[agent_pb2.Agent]
    agent_states: _c.RepeatedCompositeFieldContainer[AgentState]
    rules: _c.RepeatedCompositeFieldContainer[policy_pb2.Rule]
    executors: _c.RepeatedCompositeFieldContainer[catalog_pb2.Executor]
    workloads: _c.RepeatedCompositeFieldContainer[catalog_pb2.Workload]
    workflows: _c.RepeatedCompositeFieldContainer[catalog_pb2.Workflow]
    ejection: _b.bool
    quotas: _c.RepeatedCompositeFieldContainer[policy_pb2.Quota]
    preferences: _c.RepeatedCompositeFieldContainer[policy_pb2.Preference]
    prune: _c.RepeatedScalarFieldContainer[_b.str]
    force: _b.bool
    schedules: _c.RepeatedCompositeFieldContainer[trigger_pb2.Schedule]
    subscriptions: _c.RepeatedCompositeFieldContainer[trigger_pb2.Subscription]
    connections: _c.RepeatedCompositeFieldContainer[trigger_pb2.Connection]
    event_types: _c.RepeatedCompositeFieldContainer[trigger_pb2.EventType]
    bindings: _c.RepeatedCompositeFieldContainer[token_pb2.Binding]
    def __init__(self, *, namespace: _b.str | None = ..., create_namespace: _b.bool | None = ..., validate_only: _b.bool | None = ..., allow_all: _b.bool | None = ..., default_agent: _b.str | None = ..., agents: _t.Iterable[agent_pb2.Agent] | None = ..., agent_states: _t.Iterable[AgentState] | None = ..., rules: _t.Iterable[policy_pb2.Rule] | None = ..., executors: _t.Iterable[catalog_pb2.Executor] | None = ..., workloads: _t.Iterable[catalog_pb2.Workload] | None = ..., workflows: _t.Iterable[catalog_pb2.Workflow] | None = ..., ejection: _b.bool | None = ..., quotas: _t.Iterable[policy_pb2.Quota] | None = ..., preferences: _t.Iterable[policy_pb2.Preference] | None = ..., prune: _t.Iterable[_b.str] | None = ..., force: _b.bool | None = ..., schedules: _t.Iterable[trigger_pb2.Schedule] | None = ..., subscriptions: _t.Iterable[trigger_pb2.Subscription] | None = ..., connections: _t.Iterable[trigger_pb2.Connection] | None = ..., event_types: _t.Iterable[trigger_pb2.EventType] | None = ..., bindings: _t.Iterable[token_pb2.Binding] | None = ...) -> None: ...
class AgentState(_Message):
    agent_name: _b.str
    disabled: _b.bool
    draining: _b.bool
    group: _b.str
    def __init__(self, *, agent_name: _b.str | None = ..., disabled: _b.bool | None = ..., draining: _b.bool | None = ..., group: _b.str | None = ...) -> None: ...
class ApplyFleetResponse(_Message):
    changes: _c.RepeatedCompositeFieldContainer[FleetChange]
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    kept: _c.RepeatedCompositeFieldContainer[Kept]
    lost_routes: _c.RepeatedCompositeFieldContainer[LostRoute]
    gained_authority: _c.RepeatedCompositeFieldContainer[GainedAuthority]
    def __init__(self, *, changes: _t.Iterable[FleetChange] | None = ..., warnings: _t.Iterable[_b.str] | None = ..., kept: _t.Iterable[Kept] | None = ..., lost_routes: _t.Iterable[LostRoute] | None = ..., gained_authority: _t.Iterable[GainedAuthority] | None = ...) -> None: ...
class Kept(_Message):
    kind: _b.str
    name: _b.str
    reason: _b.str
    def __init__(self, *, kind: _b.str | None = ..., name: _b.str | None = ..., reason: _b.str | None = ...) -> None: ...
class LostRoute(_Message):
    route: routing_pb2.Route
    workload_name: _b.str
    trigger_id: _b.str
    trigger_name: _b.str
    waiter_count: _b.int
    temporary: _b.bool
    routing_reason: _b.str
    def __init__(self, *, route: routing_pb2.Route | None = ..., workload_name: _b.str | None = ..., trigger_id: _b.str | None = ..., trigger_name: _b.str | None = ..., waiter_count: _b.int | None = ..., temporary: _b.bool | None = ..., routing_reason: _b.str | None = ...) -> None: ...
class GainedAuthority(_Message):
    kind: _b.str
    name: _b.str
    change: _b.str
    principals: _c.RepeatedScalarFieldContainer[_b.str]
    capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    groups: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, kind: _b.str | None = ..., name: _b.str | None = ..., change: _b.str | None = ..., principals: _t.Iterable[_b.str] | None = ..., capabilities: _t.Iterable[_b.str] | None = ..., groups: _t.Iterable[_b.str] | None = ...) -> None: ...
class ExportFleetRequest(_Message):
    namespace: _b.str
    def __init__(self, *, namespace: _b.str | None = ...) -> None: ...
class ExportFleetResponse(_Message):
    fleet: ApplyFleetRequest
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    cursor: _b.str
    def __init__(self, *, fleet: ApplyFleetRequest | None = ..., warnings: _t.Iterable[_b.str] | None = ..., cursor: _b.str | None = ...) -> None: ...
class FleetChange(_Message):
    kind: _b.str
    name: _b.str
    action: _b.int
    details: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, kind: _b.str | None = ..., name: _b.str | None = ..., action: _b.int | None = ..., details: _t.Iterable[_b.str] | None = ...) -> None: ...
class KeyRing(_Message):
    keys: _c.RepeatedCompositeFieldContainer[SecretKey]
    replica_count: _b.int
    def __init__(self, *, keys: _t.Iterable[SecretKey] | None = ..., replica_count: _b.int | None = ...) -> None: ...
class SecretKey(_Message):
    fingerprint: _b.str
    secret_count: _b.int
    decrypting_count: _b.int
    encrypting_count: _b.int
    unused: _b.bool
    def __init__(self, *, fingerprint: _b.str | None = ..., secret_count: _b.int | None = ..., decrypting_count: _b.int | None = ..., encrypting_count: _b.int | None = ..., unused: _b.bool | None = ...) -> None: ...
class GetKeyRingRequest(_Message):
    namespace: _b.str
    def __init__(self, *, namespace: _b.str | None = ...) -> None: ...
class GetKeyRingResponse(_Message):
    key_ring: KeyRing
    def __init__(self, *, key_ring: KeyRing | None = ...) -> None: ...
class ReencryptSecretsRequest(_Message):
    namespace: _b.str
    step_token: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., step_token: _b.str | None = ...) -> None: ...
class ReencryptSecretsResponse(_Message):
    secret_count: _b.int
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    next_step_token: _b.str
    def __init__(self, *, secret_count: _b.int | None = ..., warnings: _t.Iterable[_b.str] | None = ..., next_step_token: _b.str | None = ...) -> None: ...
