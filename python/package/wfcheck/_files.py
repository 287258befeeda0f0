"""The jobs that report on several files, of which some may have errors."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _native
from ._checks import Findings
from ._inputs import File, Limits, Reading, job, listed, search_limits, some
from ._items import Check
from ._result import build, document

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check(
    files: File | Iterable[File],
    *,
    names: Iterable[str] = (),
    checks: Iterable[Check] | None = None,
    witnesses: bool = False,
    examples: int = 1,
    reading: Reading | None = None,
    **limits: Unpack[Limits],
) -> Findings:
    """Like `Specification.check`, for one report on several files. It reports their errors too."""
    chosen = None if checks is None else listed(checks)
    options = job(limits, checks=chosen, witnesses=witnesses, examples=examples)
    output = _native.check(some(files, reading), listed(names), options)
    return build(Findings, output, document(output), _limits=search_limits(limits))


def lint(files: File | Iterable[File], *, reading: Reading | None = None) -> Findings:
    """Reports the errors of each file, and the warnings that need no solver."""
    output = _native.lint(some(files, reading), job())
    return build(Findings, output, document(output), _limits={})


def explain(code: str | None = None) -> str:
    """Says what a kind of finding, error or warning means. With no code, it lists the codes."""
    return _native.explain(code)
