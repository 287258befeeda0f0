"""The parts that results of every kind are made of."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

Check = Literal["vacuous", "situational", "redundancy", "restrictiveness", "insufficiency"]
Verdict = Literal["ok", "issue", "unknown"]
Reason = Literal["bound", "timeout", "solver"]

Value = bool | int | float | Decimal | str
"""The value of a measure. A level is its name, and no result has a `float`."""


@dataclass(frozen=True)
class State:
    """One instant of a trace. A measure that is left out is false, 0 or its first level."""

    time: int
    events: list[str] = field(default_factory=list)
    measures: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class ItemRef:
    """A rule, concern or purpose, with the texts of its `source` and `owner` comments."""

    name: str
    line: int
    sources: list[str]
    owners: list[str]


@dataclass(frozen=True, kw_only=True)
class RelationRef:
    """A relation. Relations have no names."""

    line: int


@dataclass(frozen=True, kw_only=True)
class CausePart:
    """A rule or a relation. Only a rule has a name."""

    kind: Literal["rule", "relation"]
    name: str | None
    line: int
    sources: list[str]
    owners: list[str]


@dataclass(frozen=True, kw_only=True)
class Attribution:
    """The sources and owners of an item of any kind."""

    name: str | None
    line: int
    text: str
    sources: list[str]
    owners: list[str]


@dataclass(frozen=True, kw_only=True)
class Diagnostic:
    """An error or a warning about a text. Its `code` never changes, but its `message` may."""

    severity: Literal["error", "warning"]
    code: str
    message: str
    line: int
    column: int
    help: str | None
    allowed: bool
    allow_reason: str | None


@dataclass(frozen=True, kw_only=True)
class FileDiagnostics:
    """The errors and warnings of one file."""

    path: str
    diagnostics: list[Diagnostic]
