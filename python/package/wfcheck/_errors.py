"""The exceptions. Each keeps all its parts in `args`, so that it can be pickled."""

from ._decode import decode, loads
from ._items import Diagnostic, FileDiagnostics


class Error(Exception):
    """Why a call gave no result."""

    def __str__(self) -> str:
        return str(self.args[0])


class ReadError(Error, ValueError):
    """A file has errors, or lacks an item that was asked for."""

    def __init__(self, message: str, files: list[FileDiagnostics]) -> None:
        super().__init__(message, files)
        self.files = files

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The errors of all the files, of which there is at least one, and any warnings."""
        return [it for file in self.files for it in file.diagnostics]


class LogError(Error, ValueError):
    """A line of a log cannot be replayed."""

    def __init__(self, message: str, path: str, line: int, help: str) -> None:
        super().__init__(message, path, line, help)
        self.path = path
        self.line = line
        self.help = help


class RequestError(Error, ValueError):
    """An argument makes no sense, or names something that is not there."""


class CancelledError(Error):
    """The call's `cancel` event was set."""


class InternalError(Error):
    """The fault is wfcheck's."""


def of(kind: str, message: str, details: str | None) -> Error:
    """The exception for an `ErrorKind` of the library. The native module calls this."""
    data = loads(details or "{}")
    if kind == "file":
        return ReadError(message, decode(list[FileDiagnostics], data["files"]))
    if kind == "log":
        place = data["error"]
        return LogError(message, place["path"], place["line"], place["help"])
    return {"request": RequestError, "cancelled": CancelledError}.get(kind, InternalError)(message)
