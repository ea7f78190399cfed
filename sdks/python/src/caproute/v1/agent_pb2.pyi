# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from google.protobuf import duration_pb2
from google.protobuf import struct_pb2
from google.protobuf import timestamp_pb2
AGENT_SOURCE_UNSPECIFIED: _b.int
AGENT_SOURCE_OPERATOR: _b.int
AGENT_SOURCE_CODE: _b.int
class Agent(_Message):
    name: _b.str
    group: _b.str
    description: _b.str
    version: _b.str
    endpoint: _b.str
    capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    capacity: _b.int
    accepts_tasks: _b.bool
    credentials: _c.RepeatedScalarFieldContainer[_b.str]
    source: _b.int
    online: _b.bool
    disabled: _b.bool
    draining: _b.bool
    active_leases: _b.int
    down_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    etag: _b.str
    offline_time: timestamp_pb2.Timestamp
    ejections: _c.RepeatedCompositeFieldContainer[Ejection]
    stream_closed: _b.bool
    stuck_handler_count: _b.int
    capability_details: _c.RepeatedCompositeFieldContainer[CapabilityDetail]
    endpoint_binding: _b.str
    endpoint_tenant: _b.str
    disabled_through: _c.RepeatedScalarFieldContainer[_b.str]
    draining_through: _c.RepeatedScalarFieldContainer[_b.str]
    self_draining: _b.bool
    def __init__(self, *, name: _b.str | None = ..., group: _b.str | None = ..., description: _b.str | None = ..., version: _b.str | None = ..., endpoint: _b.str | None = ..., capabilities: _t.Iterable[_b.str] | None = ..., capacity: _b.int | None = ..., accepts_tasks: _b.bool | None = ..., credentials: _t.Iterable[_b.str] | None = ..., source: _b.int | None = ..., online: _b.bool | None = ..., disabled: _b.bool | None = ..., draining: _b.bool | None = ..., active_leases: _b.int | None = ..., down_capabilities: _t.Iterable[_b.str] | None = ..., etag: _b.str | None = ..., offline_time: timestamp_pb2.Timestamp | None = ..., ejections: _t.Iterable[Ejection] | None = ..., stream_closed: _b.bool | None = ..., stuck_handler_count: _b.int | None = ..., capability_details: _t.Iterable[CapabilityDetail] | None = ..., endpoint_binding: _b.str | None = ..., endpoint_tenant: _b.str | None = ..., disabled_through: _t.Iterable[_b.str] | None = ..., draining_through: _t.Iterable[_b.str] | None = ..., self_draining: _b.bool | None = ...) -> None: ...
class CapabilityDetail(_Message):
    capability: _b.str
    description: _b.str
    input_schema: struct_pb2.Struct
    original_name: _b.str
    def __init__(self, *, capability: _b.str | None = ..., description: _b.str | None = ..., input_schema: struct_pb2.Struct | None = ..., original_name: _b.str | None = ...) -> None: ...
class Ejection(_Message):
    agent: _b.str
    capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    caller: _b.str
    evidence: _b.str
    start_time: timestamp_pb2.Timestamp
    trial_time: timestamp_pb2.Timestamp
    def __init__(self, *, agent: _b.str | None = ..., capabilities: _t.Iterable[_b.str] | None = ..., caller: _b.str | None = ..., evidence: _b.str | None = ..., start_time: timestamp_pb2.Timestamp | None = ..., trial_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class PutAgentRequest(_Message):
    namespace: _b.str
    agent: Agent
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., agent: Agent | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutAgentResponse(_Message):
    agent: Agent
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, agent: Agent | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class GetAgentRequest(_Message):
    namespace: _b.str
    agent_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., agent_name: _b.str | None = ...) -> None: ...
class GetAgentResponse(_Message):
    agent: Agent
    def __init__(self, *, agent: Agent | None = ...) -> None: ...
class ListAgentsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    group: _b.str
    query: _b.str
    include_details: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., group: _b.str | None = ..., query: _b.str | None = ..., include_details: _b.bool | None = ...) -> None: ...
class ListAgentsResponse(_Message):
    agents: _c.RepeatedCompositeFieldContainer[Agent]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, agents: _t.Iterable[Agent] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
class GetRosterRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    principal: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., principal: _b.str | None = ...) -> None: ...
class GetRosterResponse(_Message):
    agents: _c.RepeatedCompositeFieldContainer[RosterEntry]
    next_page_token: _b.str
    hidden_count: _b.int
    def __init__(self, *, agents: _t.Iterable[RosterEntry] | None = ..., next_page_token: _b.str | None = ..., hidden_count: _b.int | None = ...) -> None: ...
class RosterEntry(_Message):
    name: _b.str
    description: _b.str
    def __init__(self, *, name: _b.str | None = ..., description: _b.str | None = ...) -> None: ...
class ListCapabilitiesRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    principal: _b.str
    pattern: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., principal: _b.str | None = ..., pattern: _b.str | None = ...) -> None: ...
class ListCapabilitiesResponse(_Message):
    capabilities: _c.RepeatedCompositeFieldContainer[CapabilityDetail]
    next_page_token: _b.str
    total_size: _b.int
    def __init__(self, *, capabilities: _t.Iterable[CapabilityDetail] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ...) -> None: ...
class SetAgentStateRequest(_Message):
    namespace: _b.str
    agent_name: _b.str
    disabled: _b.bool
    draining: _b.bool
    allow_missing: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., agent_name: _b.str | None = ..., disabled: _b.bool | None = ..., draining: _b.bool | None = ..., allow_missing: _b.bool | None = ...) -> None: ...
class SetAgentStateResponse(_Message):
    agents: _c.RepeatedCompositeFieldContainer[Agent]
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    agent_count: _b.int
    def __init__(self, *, agents: _t.Iterable[Agent] | None = ..., warnings: _t.Iterable[_b.str] | None = ..., agent_count: _b.int | None = ...) -> None: ...
class ReadmitAgentRequest(_Message):
    namespace: _b.str
    agent_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., agent_name: _b.str | None = ...) -> None: ...
class ReadmitAgentResponse(_Message):
    ejection_count: _b.int
    def __init__(self, *, ejection_count: _b.int | None = ...) -> None: ...
class DeleteAgentRequest(_Message):
    namespace: _b.str
    agent_name: _b.str
    force: _b.bool
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., agent_name: _b.str | None = ..., force: _b.bool | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteAgentResponse(_Message):
    revoked_lease_count: _b.int
    def __init__(self, *, revoked_lease_count: _b.int | None = ...) -> None: ...
class RegisterAgentRequest(_Message):
    namespace: _b.str
    agent: Agent
    heartbeat_ttl: duration_pb2.Duration
    process_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., agent: Agent | None = ..., heartbeat_ttl: duration_pb2.Duration | None = ..., process_id: _b.str | None = ...) -> None: ...
class RegisterAgentResponse(_Message):
    registration_id: _b.str
    agent: Agent
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    heartbeat_ttl: duration_pb2.Duration
    expire_time: timestamp_pb2.Timestamp
    def __init__(self, *, registration_id: _b.str | None = ..., agent: Agent | None = ..., warnings: _t.Iterable[_b.str] | None = ..., heartbeat_ttl: duration_pb2.Duration | None = ..., expire_time: timestamp_pb2.Timestamp | None = ...) -> None: ...
class HeartbeatRequest(_Message):
    namespace: _b.str
    agent_name: _b.str
    registration_id: _b.str
    down_capabilities: _c.RepeatedScalarFieldContainer[_b.str]
    draining: _b.bool
    stuck_handler_count: _b.int
    def __init__(self, *, namespace: _b.str | None = ..., agent_name: _b.str | None = ..., registration_id: _b.str | None = ..., down_capabilities: _t.Iterable[_b.str] | None = ..., draining: _b.bool | None = ..., stuck_handler_count: _b.int | None = ...) -> None: ...
class HeartbeatResponse(_Message):
    expire_time: timestamp_pb2.Timestamp
    open_assignment_count: _b.int
    def __init__(self, *, expire_time: timestamp_pb2.Timestamp | None = ..., open_assignment_count: _b.int | None = ...) -> None: ...
class DeregisterAgentRequest(_Message):
    namespace: _b.str
    agent_name: _b.str
    registration_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., agent_name: _b.str | None = ..., registration_id: _b.str | None = ...) -> None: ...
class DeregisterAgentResponse(_Message):
    def __init__(self) -> None: ...
class TransferAgentRequest(_Message):
    namespace: _b.str
    agent_name: _b.str
    source: _b.int
    def __init__(self, *, namespace: _b.str | None = ..., agent_name: _b.str | None = ..., source: _b.int | None = ...) -> None: ...
class TransferAgentResponse(_Message):
    agent: Agent
    def __init__(self, *, agent: Agent | None = ...) -> None: ...
