"""Patches, and rewritten files."""

from base64 import b64decode
from dataclasses import dataclass

from . import _native
from ._items import ItemRef
from ._result import Result, build, document


@dataclass(frozen=True, kw_only=True)
class Rewrite(Result):
    """New contents for a file, as `text` and as the bytes to store. Nothing has been written."""

    name: str
    text: str
    contents: bytes
    summary: str
    changed: bool


def rewrite(output: _native.Output) -> Rewrite:
    data = document(output)
    data["contents"] = b64decode(data.pop("base64"))
    return build(Rewrite, output, data)


@dataclass(frozen=True, kw_only=True)
class Edit:
    """Text to put in place of the file's bytes from `start` to just before `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Patch:
    """A verified change that ends a finding."""

    id: str
    summary: str
    wfcheck_only: bool
    edits: list[Edit]


@dataclass(frozen=True, kw_only=True)
class Fix:
    """One finding, with its patches or with what stood in their way."""

    path: str
    check: str
    items: list[ItemRef]
    patches: list[Patch]
    choice: bool
    obstacles: list[str]
    ruled_out: list[str]


@dataclass(frozen=True, kw_only=True)
class KeptScenarios:
    """A file of scenarios, of which no patch breaks those that are passing."""

    path: str
    scenarios: str
    passing: int
    message: str


@dataclass(frozen=True, kw_only=True)
class Fixes(Result):
    """What `Specification.fix` found."""

    fixes: list[Fix]
    kept: list[KeptScenarios]

    def apply(self, patch: Patch | str) -> Rewrite:
        """The file with one of these patches, or the one with this id, applied."""
        return rewrite(_native.apply(self._output, patch.id if isinstance(patch, Patch) else patch))
