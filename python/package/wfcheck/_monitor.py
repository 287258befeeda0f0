"""Advising a running system."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from . import _native
from ._decode import decode, dumps, loads
from ._errors import RequestError
from ._inputs import Event, TimeUnit, bytes_of, job, listed
from ._items import ItemRef, RelationRef, Value
from ._specification import Specification

Time = int | float | Decimal | datetime | str
"""A number in the monitor's unit, or a date with its time of day."""


@dataclass(frozen=True, kw_only=True)
class Due:
    """An open demand. If it is `avoidable`, the rule can still be met without it."""

    event: str
    rule: ItemRef
    from_: int | None
    by: int | None
    until: str | None
    alternatives: list[str]
    avoidable: bool
    key: str | None


@dataclass(frozen=True, kw_only=True)
class Forbidden:
    """A prohibition that is in force. If it is `avoidable`, the rule can outlast its breach."""

    event: str
    rule: ItemRef
    from_: int | None
    to: int | None
    until: str | None
    guard: bool
    avoidable: bool
    key: str | None


@dataclass(frozen=True, kw_only=True)
class BrokenRule(ItemRef):
    """A rule that the run has broken, with the time and the event of its latest breach."""

    time: int
    event: str
    key: str | None


@dataclass(frozen=True, kw_only=True)
class KeyTask:
    """What has to be done for one key, or with `None` for each key that has had no line yet."""

    key: str | None
    do_now: list[str]
    set: dict[str, Value]


@dataclass(frozen=True, kw_only=True)
class Guidance:
    """Where a run stands. The system has to do `do_now`, `set` its measures, and ask at `next`."""

    time: int
    safe: bool
    do_now: list[str]
    set: dict[str, Value]
    next: int | None
    due: list[Due]
    forbidden: list[Forbidden]
    broken: list[BrokenRule]
    message: str | None
    contradicted: list[RelationRef]
    notes: list[str]
    do_now_for: list[KeyTask]


@dataclass(frozen=True, kw_only=True)
class Permission:
    """Whether the system may do some events in this second. It is true if it may."""

    time: int
    allowed: bool
    message: str
    because: list[ItemRef]
    relations: list[RelationRef]
    key: str | None

    def __bool__(self) -> bool:
        return self.allowed


class Monitor:
    """Follows a run as it happens, and says what the system must do and what it may.

    A call that raises `RequestError` has changed nothing. Threads may share a monitor.
    """

    def __init__(
        self,
        rules: Specification,
        *,
        per: str | None = None,
        time_unit: TimeUnit | None = None,
        ignore: Iterable[str] = (),
        cancel: Event | None = None,
    ) -> None:
        """Solves the game of the rules. With `per`, it follows them separately for each `key`."""
        options = job({"cancel": cancel}, per=per, time_unit=time_unit, ignore=listed(ignore))
        self._native = _native.Monitor(rules._native, options)
        self._per = per

    def tell(
        self,
        time: Time,
        events: Iterable[str] = (),
        measures: Mapping[str, Value] | None = None,
        *,
        key: str | int | None = None,
    ) -> Guidance:
        """Records what has happened, or only that time has passed. Measures keep their values."""
        line = {"time": time, "events": listed(events), "measures": dict(measures or {})}
        return decode(Guidance, self._answer(line, key))

    def may(self, time: Time, events: Iterable[str], *, key: str | int | None = None) -> Permission:
        """Asks whether it is safe to do these events together. It records nothing."""
        return decode(Permission, self._answer({"time": time, "may": listed(events)}, key))

    def save(self) -> str:
        """All that is open, in the format of `wfcheck monitor --state`."""
        return self._native.save()

    def restore(self, state: str | bytes) -> None:
        """Goes on from what `save` gave. It refuses a state that is damaged, or of other rules."""
        self._native.restore(bytes_of(state))

    def _answer(self, line: Mapping[str, object], key: str | int | None) -> Any:
        if key is not None:
            if self._per is None:
                raise RequestError("a `key` needs a monitor that was made with `per`")
            line = {self._per: key, **line}
        return loads(self._native.answer(dumps(line)))
