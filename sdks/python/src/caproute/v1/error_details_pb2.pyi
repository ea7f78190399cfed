# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
class ErrorInfo(_Message):
    reason: _b.str
    domain: _b.str
    metadata: _c.ScalarMap[_b.str, _b.str]
    def __init__(self, *, reason: _b.str | None = ..., domain: _b.str | None = ..., metadata: _t.Mapping[_b.str, _b.str] | None = ...) -> None: ...
