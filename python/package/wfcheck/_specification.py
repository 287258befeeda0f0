"""Rules that have been read, and all that can be done with them."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Mapping
from typing import IO, TYPE_CHECKING, Literal

from . import _native
from ._checks import RealizabilityReport, Report
from ._coverage import Suite
from ._decode import decode, dumps, loads
from ._diff import Diff
from ._inputs import (
    Event,
    File,
    Input,
    Limits,
    Reading,
    TimeUnit,
    bytes_of,
    job,
    listed,
    load,
    name_of,
    native,
    search_limits,
    some,
)
from ._items import Attribution, Check, Diagnostic, State
from ._proofs import Verification
from ._repairs import Fixes, Rewrite, rewrite
from ._replay import LogReplay, Replay
from ._result import build, document, sound_document
from ._scenarios import Answers

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Specification:
    """SLEEC rules with their definitions, concerns, purposes and relations, free of errors."""

    def __init__(self, file: File, *, reading: Reading | None = None) -> None:
        """Reads a file, or raises `ReadError`."""
        self._source = load(file)
        self._reading = reading
        self._input = native(self._source, reading)
        self._native = _native.Specification(self._input, job())

    @classmethod
    def parse(
        cls, text: str | bytes, *, name: str = "<string>", reading: Reading | None = None
    ) -> Specification:
        """Reads the text of a file, or raises `ReadError`. Results refer to it by `name`."""
        return cls(Input(name, text), reading=reading)

    def __repr__(self) -> str:
        return f"<wfcheck.Specification {self.name!r}>"

    @property
    def name(self) -> str:
        """The name by which results refer to it."""
        return self._source.name

    @property
    def warnings(self) -> list[Diagnostic]:
        """What is allowed but probably not meant, as far as no solver is needed to tell."""
        return decode(list[Diagnostic], loads(self._native.warnings()))

    @property
    def attributions(self) -> list[Attribution]:
        """Each item that has a source or an owner, in file order."""
        return decode(list[Attribution], loads(self._native.attributions()))

    def check(
        self,
        *,
        names: Iterable[str] = (),
        checks: Iterable[Check] | None = None,
        witnesses: bool = False,
        examples: int = 1,
        **limits: Unpack[Limits],
    ) -> Report:
        """Runs these checks on the items with these names, and by default all five on all."""
        chosen = None if checks is None else listed(checks)
        options = job(limits, checks=chosen, witnesses=witnesses, examples=examples)
        output = _native.check([self._input], listed(names), options)
        (file,) = sound_document(output)["files"]
        return build(Report, output, file, _limits=search_limits(limits))

    def realizability(self, **limits: Unpack[Limits]) -> RealizabilityReport:
        """Decides whether the system can always obey, whatever the environment does."""
        output = _native.realizability(self._input, job(limits))
        (file,) = sound_document(output)["files"]
        return build(RealizabilityReport, output, file["realizability"])

    def format(self, dialect: Literal["legos", "tk"] | None = None) -> Rewrite:
        """Tidies the layout, or converts the file to what that tool reads."""
        return rewrite(_native.format(self._input, dialect, job()))

    def fix(
        self,
        *,
        names: Iterable[str] = (),
        keep: File | Iterable[File] = (),
        protect: Iterable[str] = (),
        portable: bool = False,
        **limits: Unpack[Limits],
    ) -> Fixes:
        """Looks for verified patches for the findings about these items, and by default for all.

        No patch breaks a passing scenario of `keep`, or edits a rule or group in `protect`.
        """
        options = job(limits, protect=listed(protect), portable=portable)
        output = _native.fix(native(self._source, self._reading, keep), listed(names), options)
        return build(Fixes, output, document(output))

    def diff(
        self,
        new: Specification,
        *,
        renamed: Mapping[str, str] | None = None,
        **limits: Unpack[Limits],
    ) -> Diff:
        """Compares these rules with a new version. `renamed` maps old names to new ones."""
        options = job(limits, renamed=list((renamed or {}).items()))
        output = _native.diff(self._input, new._input, options)
        return build(Diff, output, document(output))

    def ask(self, scenarios: File | Iterable[File], **limits: Unpack[Limits]) -> Answers:
        """Says what the rules require and forbid after each scenario of these files."""
        output = self._native.ask(some(scenarios), job(limits))
        return build(Answers, output, sound_document(output))

    def test(self, scenarios: File | Iterable[File], **limits: Unpack[Limits]) -> Answers:
        """Checks what the scenarios of these files say must, must not and may happen."""
        output = self._native.test(some(scenarios), job(limits))
        return build(Answers, output, sound_document(output))

    def cover(self, **limits: Unpack[Limits]) -> Suite:
        """Finds a scenario and two logs for each point of the rules."""
        output, files = self._native.cover(job(limits))
        named = [{"name": name, "contents": text} for name, text in files]
        return build(Suite, output, {**document(output)["coverage"], "files": named})

    def replay(self, trace: Iterable[State], *, complete: bool = True) -> Replay:
        """Evaluates the rules on a trace. The situation of a conflict is not `complete`."""
        states = dumps([vars(state) for state in trace])
        return decode(Replay, loads(self._native.replay(states, not complete, job())))

    def replay_log(
        self,
        log: File | IO[bytes] | IO[str],
        *,
        per: str | None = None,
        time_unit: TimeUnit | None = None,
        ignore: Iterable[str] = (),
        complete: bool = False,
        cancel: Event | None = None,
    ) -> LogReplay:
        """Checks a recorded run in CSV, JSON Lines or JSON, which it reads piece by piece."""
        options = job(
            {"cancel": cancel},
            per=per,
            time_unit=time_unit,
            ignore=listed(ignore),
            complete=complete,
        )

        def replay(name: str, stream: IO[bytes] | IO[str]) -> LogReplay:
            read = stream.read
            output = self._native.replay_log(name, lambda size: bytes_of(read(size)), options)
            return build(LogReplay, output, document(output))

        if isinstance(log, Input):
            return replay(log.name, io.BytesIO(bytes_of(log.contents)))
        if isinstance(log, str | os.PathLike):
            with open(log, "rb") as stream:
                return replay(name_of(log), stream)
        return replay("<stream>", log)

    def verify(self, proofs: File | Iterable[File], **limits: Unpack[Limits]) -> Verification:
        """Checks that each proof starts from these rules, and that every step follows."""
        output = self._native.verify(some(proofs), job(limits))
        return build(Verification, output, document(output))

    def to_fol(self) -> str:
        """The rules in FOL*, which `FolProblem` reads."""
        return self._native.to_fol(job())
