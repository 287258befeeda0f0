"""What every result offers: an outcome, and output in several formats."""

from html import escape
from typing import Any, Literal, TypeVar

from . import _native
from ._decode import decode, loads
from ._errors import ReadError
from ._items import FileDiagnostics

Outcome = Literal["clean", "unknown", "issue", "bad-input"]
Format = Literal["text", "json", "html", "sarif", "github"]


class Result:
    """The result of a job. `str` gives the text that the command prints."""

    _output: _native.Output

    @property
    def outcome(self) -> Outcome:
        """What the command's exit status would say."""
        return self._output.outcome

    def render(
        self,
        format: Format = "text",
        *,
        color: bool = False,
        verbose: bool = False,
        coverage: bool = False,
        width: int | None = None,
    ) -> str:
        """What the command prints in this format. Every result has `text` and `json`."""
        return self._output.render(format, color, verbose, coverage, width)

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self.render())}</pre>"


class Page(Result):
    """A result that has a page of HTML, which is what a notebook shows."""

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's. Without this base,
        # a link within the page would lead to the notebook's address.
        page = self.render("html").replace("<meta", '<base href="about:srcdoc"><meta', 1)
        return (
            f'<iframe title="wfcheck report" sandbox="allow-scripts" srcdoc="{escape(page)}" '
            'style="width: 100%; height: 40rem; border: 0"></iframe>'
        )


R = TypeVar("R", bound=Result)


def document(output: _native.Output) -> Any:
    """The JSON that the command prints."""
    return loads(output.render("json", False, False, False, None))


def sound_document(output: _native.Output) -> Any:
    """Like `document`, for a result that lists files, but it raises if one of them has errors."""
    data = document(output)
    if output.outcome == "bad-input":
        message = output.render("text", False, False, False, None).removeprefix("error: ").rstrip()
        raise ReadError(message, decode(list[FileDiagnostics], data["files"]))
    return data


def build(kind: type[R], output: _native.Output, data: Any, **private: object) -> R:
    """Makes a result. What is private is no field, so `==`, `repr` and `asdict` pass over it."""
    result = decode(kind, data)
    vars(result).update(private, _output=output)
    return result
