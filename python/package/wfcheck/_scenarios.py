"""The results of asking about scenarios, and of testing them."""

from dataclasses import dataclass

from ._coverage import Coverage
from ._items import CausePart, FileDiagnostics, ItemRef, Reason, State, Verdict
from ._result import Result


@dataclass(frozen=True, kw_only=True)
class Instant:
    """A time in seconds, which may be known only to lie between two others."""

    earliest: int
    latest: int


@dataclass(frozen=True, kw_only=True)
class Trigger:
    """What set a duty off. A `becomes true` has no event."""

    event: str | None
    time: Instant


@dataclass(frozen=True, kw_only=True)
class Duty:
    """An event that is required or forbidden after a scenario."""

    event: str
    source: CausePart
    message: str
    set_off_by: Trigger | None
    from_: Instant
    to: Instant | None
    until: str | None
    conditional: bool
    depends_on: list[str]
    repeats: bool
    in_the_way: list[ItemRef]
    gave_way_at: Instant | None


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """A verdict about a scenario, with its evidence."""

    verdict: Verdict
    message: str
    reason: Reason | None
    internal_fault: bool
    because: list[CausePart] | None
    may_be_smaller: bool
    trace: list[State] | None


@dataclass(frozen=True, kw_only=True)
class Expectation(Judgement):
    """The verdict on one `must` or `may`."""

    text: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """One scenario. `test` gives its `expectations`, and `ask` the fields after them."""

    name: str | None
    line: int
    time: int
    verdict: Verdict
    possible: Judgement
    expectations: list[Expectation]
    required: list[Duty]
    forbidden: list[Duty]
    taken_as_done: list[Duty]
    gave_way: list[Duty]
    counts_on: list[str]
    incomplete: bool


@dataclass(frozen=True, kw_only=True)
class ScenarioFile(FileDiagnostics):
    """The scenarios of one file."""

    scenarios: list[Scenario]


@dataclass(frozen=True, kw_only=True)
class Answers(Result):
    """What `Specification.ask` or `Specification.test` found. Only `test` has `coverage`."""

    files: list[ScenarioFile]
    coverage: Coverage | None
