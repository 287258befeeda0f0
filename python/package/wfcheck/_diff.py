"""The result of comparing two versions of the rules."""

from dataclasses import dataclass
from typing import Literal

from ._items import CausePart, Check, ItemRef, Reason, State
from ._result import Page


@dataclass(frozen=True, kw_only=True)
class Statement:
    """A sentence about a definition that differs between the versions."""

    kind: str
    name: str
    message: str


@dataclass(frozen=True, kw_only=True)
class _Compared:
    side: Literal["old", "new"]
    item: CausePart
    message: str
    causes: list[Statement]


@dataclass(frozen=True, kw_only=True)
class Difference(_Compared):
    """An item of one version, and a trace that it rules out but the other version allows."""

    trace: list[State]
    lacks_hand_over: bool


@dataclass(frozen=True, kw_only=True)
class ImpliedItem(_Compared):
    """An item of one version that follows from the other version."""

    because: list[CausePart]
    may_be_smaller: bool


@dataclass(frozen=True, kw_only=True)
class UndecidedItem(_Compared):
    """An item of one version for which the search ended without an answer."""

    reason: Reason
    internal_fault: bool


@dataclass(frozen=True, kw_only=True)
class ChangedFinding:
    """A finding that only one version has."""

    check: Check
    items: list[ItemRef]
    certain: bool


@dataclass(frozen=True, kw_only=True)
class ChangedFindings:
    """The findings of only the old version, and of only the new one."""

    went: list[ChangedFinding]
    came: list[ChangedFinding]


@dataclass(frozen=True, kw_only=True)
class ChangedPriority:
    """A priority that only one version has."""

    side: Literal["old", "new"]
    higher: list[ItemRef]
    lower: list[ItemRef]
    message: str


@dataclass(frozen=True, kw_only=True)
class Diff(Page):
    """What `Specification.diff` found."""

    old: str
    new: str
    verdict: Literal["equivalent", "different", "unknown"]
    differences: list[Difference]
    implied: list[ImpliedItem]
    undecided: list[UndecidedItem]
    findings: ChangedFindings
    adaptations: list[Statement]
    definitions: list[Statement]
    priorities: list[ChangedPriority]
