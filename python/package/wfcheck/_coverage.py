"""The points of the rules, whether runs exercise them, and tests that do."""

from dataclasses import dataclass
from typing import Literal

from ._inputs import Input
from ._items import CausePart, ItemRef, Reason
from ._result import Result


@dataclass(frozen=True, kw_only=True)
class Point:
    """Something in a rule that a run can exercise. No other point of the rule has its `id`."""

    rule: ItemRef
    id: str
    kind: str
    line: int
    description: str
    covered: bool


@dataclass(frozen=True, kw_only=True)
class Coverage:
    """Which points a log or some scenarios exercised."""

    total: int
    covered: int
    points: list[Point]


@dataclass(frozen=True, kw_only=True)
class PointTest:
    """The `file` of one test of a point, or why there is none."""

    status: Literal["written", "impossible", "unknown"]
    file: str | None
    message: str | None
    because: list[CausePart] | None
    may_be_smaller: bool
    reason: Reason | None
    internal_fault: bool


@dataclass(frozen=True, kw_only=True)
class PointTests(Point):
    """A point with a scenario, a log that obeys all rules, and a log that breaks just its own."""

    scenario: PointTest
    obeys: PointTest
    breaks: PointTest


@dataclass(frozen=True, kw_only=True)
class Suite(Result):
    """What `Specification.cover` found. Its `files` belong in one folder."""

    total: int
    covered: int
    points: list[PointTests]
    files: list[Input]
