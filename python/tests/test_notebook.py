"""How results show themselves in a notebook."""

from html.parser import HTMLParser

from common import CLASH, SOUND
from wfcheck import Input, Specification

MARKUP = '"></iframe></pre><img src=x>'


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_a_page_is_in_a_sandbox_and_a_users_text_stays_text():
    rules = Specification.parse(CLASH.replace("Fire officer", MARKUP), name=MARKUP)
    for result in [rules.check(), rules.realizability(), rules.diff(Specification.parse(SOUND))]:
        ((tag, frame),) = Parsed(result._repr_html_()).tags
        assert (tag, frame["sandbox"]) == ("iframe", "allow-scripts")
        page = Parsed(frame["srcdoc"])
        assert MARKUP in page.text
        assert "img" not in dict(page.tags)
        assert dict(page.tags)["base"] == {"href": "about:srcdoc"}


def test_a_result_with_no_page_shows_its_text():
    result = Specification.parse(SOUND).verify(Input(MARKUP, ""))
    shown = Parsed(result._repr_html_())
    assert (shown.tags, shown.text) == ([("pre", {})], str(result))
    assert MARKUP in shown.text
