"""The result of checking proofs."""

from dataclasses import dataclass
from typing import Literal

from ._result import Result


@dataclass(frozen=True, kw_only=True)
class CheckedProof:
    """One proof. A valid one has `steps` and `solver_lemmas`, and any other has a `reason`."""

    name: str
    verdict: Literal["valid", "invalid", "unreadable"]
    steps: int | None
    solver_lemmas: int | None
    reason: str | None
    step: int | None
    line: int | None


@dataclass(frozen=True, kw_only=True)
class Verification(Result):
    """What `Specification.verify` or `MfotlProblem.verify` found."""

    proofs: list[CheckedProof]
