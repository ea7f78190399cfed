# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from google.protobuf import struct_pb2
from google.protobuf import timestamp_pb2
APPROVAL_STATE_UNSPECIFIED: _b.int
APPROVAL_STATE_PENDING: _b.int
APPROVAL_STATE_RUNNING: _b.int
APPROVAL_STATE_SUCCEEDED: _b.int
APPROVAL_STATE_FAILED: _b.int
APPROVAL_STATE_DENIED: _b.int
APPROVAL_STATE_EXPIRED: _b.int
class Approval(_Message):
    approval_id: _b.str
    state: _b.int
    tool: _b.str
    arguments: struct_pb2.Struct
    requester: _b.str
    summary: _c.RepeatedScalarFieldContainer[_b.str]
    next_times: _c.RepeatedCompositeFieldContainer[timestamp_pb2.Timestamp]
    create_time: timestamp_pb2.Timestamp
    expire_time: timestamp_pb2.Timestamp
    decider: _b.str
    decide_time: timestamp_pb2.Timestamp
    comment: _b.str
    result: struct_pb2.Struct
    error: _b.str
    def __init__(self, *, approval_id: _b.str | None = ..., state: _b.int | None = ..., tool: _b.str | None = ..., arguments: struct_pb2.Struct | None = ..., requester: _b.str | None = ..., summary: _t.Iterable[_b.str] | None = ..., next_times: _t.Iterable[timestamp_pb2.Timestamp] | None = ..., create_time: timestamp_pb2.Timestamp | None = ..., expire_time: timestamp_pb2.Timestamp | None = ..., decider: _b.str | None = ..., decide_time: timestamp_pb2.Timestamp | None = ..., comment: _b.str | None = ..., result: struct_pb2.Struct | None = ..., error: _b.str | None = ...) -> None: ...
class GetApprovalRequest(_Message):
    namespace: _b.str
    approval_id: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., approval_id: _b.str | None = ...) -> None: ...
class GetApprovalResponse(_Message):
    approval: Approval
    def __init__(self, *, approval: Approval | None = ...) -> None: ...
class ListApprovalsRequest(_Message):
    namespace: _b.str
    page_size: _b.int
    page_token: _b.str
    state: _b.int
    def __init__(self, *, namespace: _b.str | None = ..., page_size: _b.int | None = ..., page_token: _b.str | None = ..., state: _b.int | None = ...) -> None: ...
class ListApprovalsResponse(_Message):
    approvals: _c.RepeatedCompositeFieldContainer[Approval]
    next_page_token: _b.str
    cursor: _b.str
    def __init__(self, *, approvals: _t.Iterable[Approval] | None = ..., next_page_token: _b.str | None = ..., cursor: _b.str | None = ...) -> None: ...
class DecideApprovalRequest(_Message):
    namespace: _b.str
    approval_id: _b.str
    approve: _b.bool
    comment: _b.str
    def __init__(self, *, namespace: _b.str | None = ..., approval_id: _b.str | None = ..., approve: _b.bool | None = ..., comment: _b.str | None = ...) -> None: ...
class DecideApprovalResponse(_Message):
    approval: Approval
    def __init__(self, *, approval: Approval | None = ...) -> None: ...
