# Generated from proto/ by "npm run generate". Do not edit.
import builtins as _b
import typing as _t
from google.protobuf.internal import containers as _c
from google.protobuf.message import Message as _Message
from google.protobuf import any_pb2
class Status(_Message):
    code: _b.int
    message: _b.str
    details: _c.RepeatedCompositeFieldContainer[any_pb2.Any]
    def __init__(self, *, code: _b.int | None = ..., message: _b.str | None = ..., details: _t.Iterable[any_pb2.Any] | None = ...) -> None: ...
