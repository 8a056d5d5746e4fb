"""Runs every example of every page, but for the slow ones and those with a reason.

`slow_examples.py` runs the slow ones, and `test_pages.py` parses all. A new example needs nothing here if it
stands alone, or names the windows Notes, Workshop or ERP.
"""

import contextlib
import re

import pytest

from tests.docs.pages import PAGES, examples
from tests.docs.reader import reading
from tests.docs.scenes import SCENES
from tests.lab import sharing

NOT_RUN = {
    r" (sh|bash) (\w+=\S+ )*(scripts/(?!demo)|\.ci/|\.venv/bin/pytest)": "It is a suite or a benchmark.",
    r"^\S+ text src/": "It is a picture of the source tree.",
}
SLOW = r' powershell | sh (uv|scripts/demo)|deskhand (demo|doctor|selftest)|window="LibreCAD"'


def matches(pattern, example):
    return re.search(pattern, f"{example.page} {example.language} {example.text}")


def runnable(page):
    return [each for each in examples(page) if not (each.excuse or matches("|".join(NOT_RUN), each))]


def quick(page):
    return [each for each in runnable(page) if not matches(SLOW, each)]


lab = sharing.lab("module")


@pytest.mark.parametrize("page", [page for page in PAGES if quick(page)])
def test_the_examples_of_a_page_work_in_order(page, lab, tmp_path, monkeypatch):
    with reading(lab, tmp_path, monkeypatch) as reader, SCENES.get(page, contextlib.nullcontext)(reader):
        reader.follow(quick(page))
