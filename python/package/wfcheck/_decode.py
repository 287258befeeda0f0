"""Converts between the library's JSON and the package's dataclasses, by their type hints."""

import dataclasses
import json
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import cache
from types import UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

T = TypeVar("T")
Decoder = Callable[[Any], Any]


def loads(text: str) -> Any:
    """Reads JSON, and keeps every digit of a number."""
    return json.loads(text, parse_float=Decimal)


def dumps(value: object) -> str:
    """Writes JSON. The library reads a decimal or a date from a string."""
    return json.dumps(value, default=_as_text)


def _as_text(value: object) -> str:
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, datetime):
        return value.isoformat()
    raise TypeError(f"wfcheck cannot take a value of the type {type(value).__name__}")


def decode(kind: type[T], data: Any) -> T:
    """Builds a dataclass, or a list of them, from what `loads` gave."""
    result: T = _decoder(kind)(data)  # type: ignore[arg-type]
    return result


@cache
def _decoder(kind: Any) -> Decoder:
    """JSON leaves out what is empty or false, so a decoder takes `None` for that."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is list:
        item = _decoder(arguments[0])
        return lambda data: [item(it) for it in data or ()]
    if origin in (Union, UnionType) and arguments[1:] == (type(None),):
        present = _decoder(arguments[0])
        return lambda data: None if data is None else present(data)
    if origin is dict:
        return lambda data: data or {}
    if kind is bool:
        return bool
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _dataclass_decoder(kind)
    return lambda data: data


def _dataclass_decoder(kind: type[Any]) -> Decoder:
    hints = get_type_hints(kind)
    # A field whose name in JSON is a keyword, such as `from`, ends in an underscore.
    fields = [
        (it.name, it.name.rstrip("_"), _decoder(hints[it.name])) for it in dataclasses.fields(kind)
    ]
    return lambda data: kind(**{name: convert(data.get(key)) for name, key, convert in fields})
