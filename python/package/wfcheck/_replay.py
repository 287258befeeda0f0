"""The results of replaying a trace, and of replaying a log."""

from dataclasses import dataclass
from typing import Literal

from ._coverage import Coverage
from ._items import ItemRef, RelationRef
from ._result import Result


@dataclass(frozen=True, kw_only=True)
class GaveWay:
    """A rule that gave way to a higher one."""

    rule: ItemRef
    to: ItemRef


@dataclass(frozen=True, kw_only=True)
class Replay:
    """What the rules make of one trace, and the concerns and purposes that it shows."""

    obeys_all: bool
    fired: list[ItemRef]
    broken: list[ItemRef]
    undetermined: list[ItemRef]
    gave_way: list[GaveWay]
    broken_relations: list[RelationRef]
    concerns: list[ItemRef]
    purposes: list[ItemRef]


@dataclass(frozen=True, kw_only=True)
class LogPlace:
    """A time in a log. There is no `line` between two rows, and no `key` without `per`."""

    time: int
    line: int | None
    key: str | None


@dataclass(frozen=True, kw_only=True)
class DecidedFiring(LogPlace):
    """Firings that were broken, shown or excused, and where. `to` is the rule that excused them."""

    fired: LogPlace
    firings: int
    message: str
    event: str | None
    kind: Literal["demand", "prohibition"] | None
    to: ItemRef | None


@dataclass(frozen=True, kw_only=True)
class Awaited:
    """One way in which an open firing can still be met."""

    kind: Literal["demand", "prohibition"]
    event: str
    due: int | None


@dataclass(frozen=True, kw_only=True)
class OpenFiring:
    """Firings that are still open at the end of the log."""

    fired: LogPlace
    firings: int
    message: str
    awaits: list[Awaited]
    key: str | None


@dataclass(frozen=True, kw_only=True)
class HigherRule:
    """A rule to which another gave way, and how often."""

    name: str
    line: int
    times: int


@dataclass(frozen=True, kw_only=True)
class RuleRecord:
    """How a rule fared. `gave_way` and `unjudged` are `None` in a file with no priorities."""

    name: str
    line: int
    fired: int
    counts_are_exact: bool
    broken: int
    violations: list[DecidedFiring]
    broken_for: list[str]
    pending: int
    pending_demands: list[OpenFiring]
    pending_for: list[str]
    gave_way: int | None
    gave_way_to: list[HigherRule]
    gave_way_firings: list[DecidedFiring]
    gave_way_for: list[str]
    unjudged: int | None
    unjudged_firings: list[DecidedFiring]
    unjudged_for: list[str]


@dataclass(frozen=True, kw_only=True)
class FactRecord:
    """How often the log shows a concern's own occasion, or one of its `meanwhile`s."""

    fired: int
    counts_are_exact: bool
    shown: int
    showings: list[DecidedFiring]
    undecided: int
    undecided_firings: list[OpenFiring]


@dataclass(frozen=True, kw_only=True)
class ConcernRecord:
    """Whether a concern occurred."""

    name: str
    line: int
    status: Literal["occurred", "undecided", "absent"]
    facts: list[FactRecord]
    keys: list[str]


@dataclass(frozen=True, kw_only=True)
class RelationRecord:
    """How many states contradict a relation, and the first of them."""

    line: int
    contradicted: int
    states: list[LogPlace]


@dataclass(frozen=True, kw_only=True)
class LogOutline:
    """What a log held."""

    path: str
    rows: int
    states: int
    start: int
    end: int
    has_dates: bool
    notes: list[str]
    per: str | None
    keys: int | None


@dataclass(frozen=True, kw_only=True)
class LogReplay(Result):
    """What `Specification.replay_log` found."""

    path: str
    log: LogOutline
    rules: list[RuleRecord]
    concerns: list[ConcernRecord]
    relations: list[RelationRecord]
    coverage: Coverage

    @property
    def broken(self) -> list[RuleRecord]:
        """The rules that the run broke."""
        return [rule for rule in self.rules if rule.broken]
