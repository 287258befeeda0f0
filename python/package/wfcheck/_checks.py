"""The results of the five checks, of realizability and of linting."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from . import _native
from ._inputs import Input, Limits, job
from ._items import (
    Attribution,
    CausePart,
    Check,
    FileDiagnostics,
    ItemRef,
    Reason,
    RelationRef,
    State,
    Value,
    Verdict,
)
from ._result import Format, Page


@dataclass(frozen=True, kw_only=True)
class Clause:
    """A clause of the file that takes part in a proof."""

    role: str
    label: str
    text: str
    name: str | None
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True, kw_only=True)
class NearMiss:
    """One reason why the rules let a concern happen."""

    gap: str
    event: str
    message: str
    name: str | None
    line: int | None
    sources: list[str]
    owners: list[str]


@dataclass(frozen=True, kw_only=True)
class CheckResult(ItemRef):
    """The verdict of one check on one rule, concern or purpose, with its evidence."""

    check: Check
    verdict: Verdict
    basis: Literal["replay", "proof", "solver", "exhaustive", "clashes"] | None
    reason: Reason | None
    internal_fault: bool
    message: str | None
    because: list[CausePart] | None
    may_be_smaller: bool
    involved: list[Clause]
    trace: list[State] | None
    examples: list[list[State]]
    near_misses: list[NearMiss]
    allowed: bool
    allow_reason: str | None


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Rules that cannot all be obeyed once a situation has come about."""

    rules: list[ItemRef]
    relations: list[RelationRef]
    message: str
    situation: list[State]
    examples: list[list[State]]
    involved: list[Clause]
    forced: bool | None
    advice: str | None
    may_be_smaller: bool
    allowed: bool
    allow_reason: str | None


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """What a run has in each second t from `time` to `last` with `(t - time) % every < seconds`."""

    time: int
    last: int | None
    every: int
    seconds: int
    events: list[str]
    measures: dict[str, Value]


@dataclass(frozen=True, kw_only=True)
class Breach:
    """The end of a lost run."""

    rule: ItemRef
    time: int


@dataclass(frozen=True, kw_only=True)
class Core:
    """Rules that the system cannot always obey, and from which none can be dropped."""

    rules: list[ItemRef]
    message: str
    suggestions: list[str]
    timeline: list[Stretch] | None
    broken: Breach | None
    waiting: list[ItemRef]
    may_be_smaller: bool
    allowed: bool
    allow_reason: str | None


@dataclass(frozen=True, kw_only=True)
class Realizability:
    """Whether the system can always obey, whatever the environment does."""

    verdict: Verdict
    reason: Reason | None
    internal_fault: bool
    environment: list[str]
    system: list[str]
    inferred: list[str]
    system_measures: list[str]
    cores: list[Core]
    more_cores: bool


@dataclass(frozen=True, kw_only=True)
class RealizabilityReport(Realizability, Page):
    """What `Specification.realizability` found."""


@dataclass(frozen=True, kw_only=True)
class CheckedFile(FileDiagnostics):
    """The results for one file. A file with errors has no verdicts."""

    results: list[CheckResult]
    conflicts: list[Conflict]
    realizability: Realizability | None
    attributions: list[Attribution]


class _Checked(Page):
    """A result whose verdicts have proofs, and whose page offers patches."""

    _limits: Limits

    def proofs(self) -> list[Input]:
        """A proof for each verdict that rests on a refutation, less the unfinished ones."""
        return [Input(*it) for it in _native.proofs(self._output, job(self._limits))]

    @property
    def unfinished_proofs(self) -> int:
        """How many proofs could not be finished in time."""
        return _native.unfinished_proofs(self._output)

    @cached_property
    def _patched(self) -> _native.Output:
        _native.find_patches(self._output, job(self._limits))
        return self._output

    def render(
        self,
        format: Format = "text",
        *,
        color: bool = False,
        verbose: bool = False,
        coverage: bool = False,
        width: int | None = None,
    ) -> str:
        """What the command prints. The first page of HTML starts a search for patches."""
        output = self._patched if format == "html" else self._output
        return output.render(format, color, verbose, coverage, width)


@dataclass(frozen=True, kw_only=True)
class Report(CheckedFile, _Checked):
    """What `Specification.check` found."""


@dataclass(frozen=True, kw_only=True)
class Findings(_Checked):
    """What `check` or `lint` found in each file."""

    files: list[CheckedFile]
