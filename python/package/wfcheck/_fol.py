"""Problems in FOL*."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from . import _native
from ._inputs import Limits, job, listed
from ._items import Reason
from ._result import Result, build, document

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, kw_only=True)
class FolObject:
    """An object of a solution."""

    class_: str
    keys: list[int]
    fields: dict[str, bool | int]


@dataclass(frozen=True, kw_only=True)
class FolAnswer(Result):
    """`sat` comes with `objects`, `unsat` with a `core`, and `unknown` with a `reason`."""

    verdict: Literal["sat", "unsat", "unknown"]
    objects: list[FolObject]
    absent: list[FolObject]
    core: list[str]
    may_be_smaller: bool
    reason: Reason | None
    internal_fault: bool
    none_up_to: int | None


class FolProblem:
    """Classes, formulas and goals in FOL*, such as `Specification.to_fol` gives."""

    def __init__(self, text: str, *, name: str = "<string>") -> None:
        self._native = _native.FolProblem(name, text, job())

    @property
    def goals(self) -> list[str]:
        """The names of the goals, in file order."""
        return self._native.goals()

    def solve(self, goals: Iterable[str] = (), **limits: Unpack[Limits]) -> FolAnswer:
        """Decides the formulas together with these goals."""
        output = self._native.solve(listed(goals), job(limits))
        return build(FolAnswer, output, document(output))
