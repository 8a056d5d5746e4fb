"""The kinds of screenshot, and text as an OCR engine reads it, with boxes in its picture's pixels."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from deskhand.model.geometry import Rect

ImageFormat = Literal["png", "jpeg"]
Overlay = Literal["none", "marks", "ruler"]

CJK = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef"
"""For a regular expression's brackets: the scripts that are written without spaces."""


class Word(NamedTuple):
    text: str
    box: Rect


class TextLine(NamedTuple):
    text: str
    box: Rect
    words: tuple[Word, ...]
    confidence: float = 1.0


def spaced(words: Iterable[str]) -> str:
    """Words as one text."""
    return re.sub(f"(?<=[{CJK}]) (?=[{CJK}])", "", " ".join(words))
