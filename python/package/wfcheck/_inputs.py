"""The files and the options that calls take."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, TypedDict

from . import _native
from ._errors import RequestError

Reading = Literal["legos", "tk"]
TimeUnit = Literal["s", "ms", "us", "ns"]


@dataclass(frozen=True)
class Input:
    """The contents of a file, with the name by which results refer to it.

    Bytes may be in UTF-8, UTF-16 or Windows-1252.
    """

    name: str
    contents: str | bytes


File = str | os.PathLike[str] | Input
"""A path, or contents that are already in memory."""


class Event(Protocol):
    """What a `threading.Event` has."""

    def is_set(self) -> bool: ...


class Limits(TypedDict, total=False):
    """The keyword arguments of every call that searches."""

    bound: int | None
    timeout: float | None
    shortcuts: bool | None
    solver: Literal["auto", "z3"] | None
    jobs: int | None
    cancel: Event | None
    progress: Callable[[int, int], object] | None


def job(limits: Limits | None = None, **options: object) -> _native.Job:
    """Gathers the options of one call. Those that are `None` keep the library's default."""
    limits = limits or {}
    for name in limits.keys() - Limits.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    settings = {**search_limits(limits), **options}
    given = {name: value for name, value in settings.items() if value is not None}
    cancel = limits.get("cancel")
    return _native.Job(given, None if cancel is None else cancel.is_set, limits.get("progress"))


def search_limits(limits: Limits) -> Limits:
    """The limits that also suit later work on a call's result."""
    kept = limits.copy()
    kept.pop("cancel", None)
    kept.pop("progress", None)
    return kept


def listed(names: Iterable[str]) -> list[str]:
    """A string counts as one name, and not as its letters."""
    return [names] if isinstance(names, str) else list(names)


def name_of(path: str | os.PathLike[str]) -> str:
    """A path as text, with stand-ins for bytes that are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def bytes_of(contents: str | bytes) -> bytes:
    return contents.encode() if isinstance(contents, str) else contents


def load(file: File) -> Input:
    return file if isinstance(file, Input) else Input(name_of(file), Path(file).read_bytes())


def native(
    file: File, reading: Reading | None = None, keep: File | Iterable[File] = ()
) -> _native.Input:
    loaded = load(file)
    return _native.Input(loaded.name, bytes_of(loaded.contents), reading, natives(keep))


def natives(files: File | Iterable[File], reading: Reading | None = None) -> list[_native.Input]:
    if isinstance(files, str | os.PathLike | Input):
        files = [files]
    return [native(it, reading) for it in files]


def some(files: File | Iterable[File], reading: Reading | None = None) -> list[_native.Input]:
    """Like `natives`, but no job passes for having been given nothing."""
    inputs = natives(files, reading)
    if not inputs:
        raise RequestError("the list of files is empty")
    return inputs
