"""Requirements with data, in MFOTL."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from . import _native
from ._inputs import File, Input, Limits, job, native, natives, some
from ._items import Reason
from ._proofs import Verification
from ._result import Result, build, document

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, kw_only=True)
class Requirement:
    """A requirement, which is named after its file."""

    name: str


@dataclass(frozen=True, kw_only=True)
class Vacuity:
    """Why a property holds only because it says nothing."""

    kind: Literal["contradiction", "no-subject"]
    because: list[Requirement]


@dataclass(frozen=True, kw_only=True)
class DataEvent:
    """An event with its data."""

    name: str
    arguments: list[int | str]


@dataclass(frozen=True, kw_only=True)
class TimePoint:
    """One instant of a counterexample."""

    time: int
    events: list[DataEvent]


@dataclass(frozen=True, kw_only=True)
class Violation:
    """When a counterexample breaks the property, and for which values of its variables."""

    point: int
    time: int
    values: dict[str, int | str]


@dataclass(frozen=True, kw_only=True)
class Compliance(Result):
    """`holds` comes with `because` and a `proof`, and `violated` with a `trace` and its `log`."""

    property: str
    verdict: Literal["holds", "violated", "unknown"]
    because: list[Requirement]
    vacuous: Vacuity | None
    may_be_vacuous: bool
    same_second: bool
    proof: Input | None
    trace: list[TimePoint] | None
    log: str | None
    volume: int | None
    violation: Violation | None
    may_be_smaller: bool
    reason: Reason | None
    internal_fault: bool
    none_up_to: int | None


class MfotlProblem:
    """A signature, requirements and a property, free of errors."""

    def __init__(
        self,
        signature: File,
        requirements: File | Iterable[File],
        property: File,
        *,
        negate: bool = False,
        negate_requirements: bool = False,
        same_second: bool = False,
    ) -> None:
        """The keywords mean what the options of `wfcheck comply` do."""
        reading = (negate, negate_requirements, same_second)
        self._native = _native.MfotlProblem(
            native(signature), natives(requirements), native(property), reading, job()
        )

    def comply(self, **limits: Unpack[Limits]) -> Compliance:
        """Looks for a smallest counterexample, or a proof that there is none."""
        output, log, proof = self._native.comply(job(limits))
        named = None if proof is None else {"name": proof[0], "contents": proof[1]}
        return build(Compliance, output, {**document(output), "log": log, "proof": named})

    def verify(self, proofs: File | Iterable[File], **limits: Unpack[Limits]) -> Verification:
        """Checks proofs of the property, with nothing of the search."""
        output = self._native.verify(some(proofs), job(limits))
        return build(Verification, output, document(output))
