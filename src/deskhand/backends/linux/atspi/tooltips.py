"""The words of a Qt tooltip, which Qt reports with its HTML."""

import re
from html.parser import HTMLParser

# As in Qt, a text is HTML only if its first line has a known tag.
_TAG = re.compile(r"[^<\n]*<(!doctype|html|qt|p|b|i|u|em|strong|nobr|span|font|div|br|table|h\d)[\s/>]", re.I)
_BREAKS = frozenset({"p", "br", "div", "li", "td", "tr", "h1", "h2", "h3", "h4"})


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self.parts += " " * (tag in _BREAKS)

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:  # a style sheet otherwise
            self.parts.append(data)


def without_markup(text: str) -> str:
    """The text as Qt shows it, on one line. Plain text is unchanged."""
    if not _TAG.match(text):
        return text
    words = _Words()
    words.feed(text)
    words.close()
    return " ".join("".join(words.parts).split())
