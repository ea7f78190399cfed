# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from google.protobuf import timestamp_pb2
ROLE_UNSPECIFIED: _b.int
ROLE_ADMIN: _b.int
ROLE_VIEWER: _b.int
ROLE_CALLER: _b.int
ROLE_AGENT: _b.int
AUTH_MODE_UNSPECIFIED: _b.int
AUTH_MODE_NONE: _b.int
AUTH_MODE_TOKEN: _b.int
class Token(_Message):
    token_id: _b.str
    role: _b.int
    principal: _b.str
    act_as: _c.RepeatedScalarFieldContainer[_b.str]
    max_priority: _b.int
    max_leases: _b.int
    expire_time: timestamp_pb2.Timestamp
    description: _b.str
    builder: _b.bool
    create_time: timestamp_pb2.Timestamp
    creator: _b.str
    revoke_time: timestamp_pb2.Timestamp
    share: _b.int
    etag: _b.str
    def __init__(self, *, token_id: _b.str | None = ..., role: _b.int | None = ..., principal: _b.str | None = ..., act_as: _t.Iterable[_b.str] | None = ..., max_priority: _b.int | None = ..., max_leases: _b.int | None = ..., expire_time: timestamp_pb2.Timestamp | None = ..., description: _b.str | None = ..., builder: _b.bool | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., creator: _b.str | None = ..., revoke_time: timestamp_pb2.Timestamp | None = ..., share: _b.int | None = ..., etag: _b.str | None = ...) -> None: ...
class CreateTokenRequest(_Message):
    namespace: _b.str
    role: _b.int
    principal: _b.str
    act_as: _c.RepeatedScalarFieldContainer[_b.str]
    max_priority: _b.int
    max_leases: _b.int
    expire_time: timestamp_pb2.Timestamp
    description: _b.str
    builder: _b.bool
    share: _b.int
    request_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., role: _b.int | None = ..., principal: _b.str | None = ..., act_as: _t.Iterable[_b.str] | None = ..., max_priority: _b.int | None = ..., max_leases: _b.int | None = ..., expire_time: timestamp_pb2.Timestamp | None = ..., description: _b.str | None = ..., builder: _b.bool | None = ..., share: _b.int | None = ..., request_id: _b.str | None = ...) -> None: ...
class CreateTokenResponse(_Message):
    token: _b.str
    token_id: _b.str
    details: Token
    def __init__(self, *, token: _b.str | None = ..., token_id: _b.str | None = ..., details: Token | None = ...) -> None: ...
class RevokeTokenRequest(_Message):
    namespace: _b.str
    token_id: _b.str
    end_work: _b.bool
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., token_id: _b.str | None = ..., end_work: _b.bool | None = ..., etag: _b.str | None = ...) -> None: ...
class RevokeTokenResponse(_Message):
    continuing_trigger_ids: _c.RepeatedScalarFieldContainer[_b.str]
    stopped_trigger_ids: _c.RepeatedScalarFieldContainer[_b.str]
    lease_ids: _c.RepeatedScalarFieldContainer[_b.str]
    lease_count: _b.int
    task_ids: _c.RepeatedScalarFieldContainer[_b.str]
    task_count: _b.int
    def __init__(self, *, continuing_trigger_ids: _t.Iterable[_b.str] | None = ..., stopped_trigger_ids: _t.Iterable[_b.str] | None = ..., lease_ids: _t.Iterable[_b.str] | None = ..., lease_count: _b.int | None = ..., task_ids: _t.Iterable[_b.str] | None = ..., task_count: _b.int | None = ...) -> None: ...
class GetTokenRequest(_Message):
    namespace: _b.str
    token_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., token_id: _b.str | None = ...) -> None: ...
class GetTokenResponse(_Message):
    token: Token
    def __init__(self, *, token: Token | None = ...) -> None: ...
class ListTokensRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListTokensResponse(_Message):
    tokens: _c.RepeatedCompositeFieldContainer[Token]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, tokens: _t.Iterable[Token] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class GetCallerRequest(_Message):
    namespace: _b.str
    def __init__(self, *, namespace: _b.str | None = ...) -> None: ...
class GetCallerResponse(_Message):
    auth_mode: _b.int
    role: _b.int
    principal: _b.str
    namespace: _b.str
    token_id: _b.str
    binding: _b.str
    namespaces: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, auth_mode: _b.int | None = ..., role: _b.int | None = ..., principal: _b.str | None = ..., namespace: _b.str | None = ..., token_id: _b.str | None = ..., binding: _b.str | None = ..., namespaces: _t.Iterable[_b.str] | None = ...) -> None: ...
class Binding(_Message):
    name: _b.str
    issuer: _b.str
    claims: _c.ScalarMap[_b.str, _b.str]
    role: _b.int
    principal: _b.str
    act_as: _c.RepeatedScalarFieldContainer[_b.str]
    max_priority: _b.int
    max_leases: _b.int
    share: _b.int
    builder: _b.bool
    expire_time: timestamp_pb2.Timestamp
    description: _b.str
    etag: _b.str
    def __init__(self, *, name: _b.str | None = ..., issuer: _b.str | None = ..., claims: _t.Mapping[_b.str, _b.str] | None = ..., role: _b.int | None = ..., principal: _b.str | None = ..., act_as: _t.Iterable[_b.str] | None = ..., max_priority: _b.int | None = ..., max_leases: _b.int | None = ..., share: _b.int | None = ..., builder: _b.bool | None = ..., expire_time: timestamp_pb2.Timestamp | None = ..., description: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class PutBindingRequest(_Message):
    namespace: _b.str
    binding: Binding
    create_only: _b.bool
    def __init__(self, *, namespace: _b.str | None = ..., binding: Binding | None = ..., create_only: _b.bool | None = ...) -> None: ...
class PutBindingResponse(_Message):
    binding: Binding
    warnings: _c.RepeatedScalarFieldContainer[_b.str]
    def __init__(self, *, binding: Binding | None = ..., warnings: _t.Iterable[_b.str] | None = ...) -> None: ...
class DeleteBindingRequest(_Message):
    namespace: _b.str
    binding_name: _b.str
    etag: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., binding_name: _b.str | None = ..., etag: _b.str | None = ...) -> None: ...
class DeleteBindingResponse(_Message):
    def __init__(self) -> None: ...
class GetBindingRequest(_Message):
    namespace: _b.str
    binding_name: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., binding_name: _b.str | None = ...) -> None: ...
class GetBindingResponse(_Message):
    binding: Binding
    def __init__(self, *, binding: Binding | None = ...) -> None: ...
class ListBindingsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    query: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., query: _b.str | None = ...) -> None: ...
class ListBindingsResponse(_Message):
    bindings: _c.RepeatedCompositeFieldContainer[Binding]
    next_page_token: _b.str
    total_size: _b.int
    cursor: _b.str
    def __init__(self, *, bindings: _t.Iterable[Binding] | None = ..., next_page_token: _b.str | None = ..., total_size: _b.int | None = ..., cursor: _b.str | None = ...) -> None: ...
