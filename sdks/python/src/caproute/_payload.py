"""JSON objects to and from protobuf's Struct."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from google.protobuf.struct_pb2 import NULL_VALUE, Struct, Value

from caproute._errors import invalid

JsonObject = dict[str, Any]

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Each level is three messages, and protobuf decodes no more than 100.
_MOST_DEPTH = 32


def struct_of(given: object, field: str, most_bytes: float = math.inf) -> Struct:
    """Refuses what JSON would garble or the server refuse, and names its path."""

    def text(value: str, path: str) -> str:
        if UNSTORABLE.search(value):
            raise invalid(path, "holds a NUL or a lone surrogate, which cannot be stored; remove it")
        return value

    def members(target: Struct, source: Mapping[Any, object], path: str, depth: int) -> None:
        for key, inner in source.items():
            if not isinstance(key, str):
                raise invalid(path, f"has the key {key!r}; JSON's keys are strings")
            if key == "__proto__":
                raise invalid(path, 'holds the key "__proto__", which JavaScript cannot carry; rename it')
            copy(target.fields[text(key, path)], inner, f"{path}.{key}", depth)

    def copy(target: Value, value: object, path: str, depth: int) -> None:
        if value is None:
            target.null_value = NULL_VALUE
        elif isinstance(value, str):
            target.string_value = text(value, path)
        elif isinstance(value, bool):
            target.bool_value = value
        elif isinstance(value, int | float):
            if abs(value) >= 2**53 and (isinstance(value, int) or abs(value) <= 2**64):
                raise invalid(path, "is a whole number too large to carry exactly; send it as text")
            if not math.isfinite(value):
                raise invalid(path, f"is {value}, which JSON cannot hold; convert it")
            target.number_value = value
        elif not isinstance(value, Mapping | list | tuple):
            raise invalid(path, f"is of type {type(value).__name__}, which JSON cannot hold; convert it")
        elif depth == _MOST_DEPTH:
            raise invalid(field, f"is circular or nested over {_MOST_DEPTH} deep; flatten it")
        elif isinstance(value, Mapping):
            target.struct_value.SetInParent()
            members(target.struct_value, value, path, depth + 1)
        else:
            target.list_value.SetInParent()
            for at, item in enumerate(value):
                copy(target.list_value.values.add(), item, f"{path}[{at}]", depth + 1)

    if not isinstance(given, Mapping):
        kind = "None" if given is None else f"of type {type(given).__name__}"
        raise invalid(field, f"is {kind}; give a dict, or {{}} for nothing")
    struct = Struct()
    members(struct, given, field, 1)
    # JSON is at most six times as long, when every character needs an escape.
    if struct.ByteSize() * 6 > most_bytes and (size := _json_bytes(struct)) > most_bytes:
        remedy = "store it elsewhere and give its address"
        raise invalid(field, f"is {size} bytes as JSON, over the limit of {most_bytes}; {remedy}")
    return struct


def _json_bytes(struct: Struct) -> int:
    return len(json.dumps(dict_of(struct), ensure_ascii=False, separators=(",", ":")).encode())


def dict_of(struct: Struct) -> JsonObject:
    """A whole number comes back as an int, although it travelled as a double."""
    return {key: _plain(value) for key, value in struct.fields.items()}


def _plain(value: Value) -> Any:
    match value.WhichOneof("kind"):
        case "string_value":
            return value.string_value
        case "number_value":
            number = value.number_value
            return int(number) if number.is_integer() and abs(number) < 2**53 else number
        case "bool_value":
            return value.bool_value
        case "struct_value":
            return dict_of(value.struct_value)
        case "list_value":
            return [_plain(item) for item in value.list_value.values]
    return None
