"""In a spreadsheet and a word processor, each refusal is followed until the work is done."""

import re
from functools import partial

import pytest

from deskhand import DeskhandError, Desktop
from deskhand.backends.linux.atspi.content import calc_sheets
from tests.lab.agent import parsed
from tests.lab.desktop import eventually
from tests.lab.documents import (
    chapter,
    document,
    exposes_toolbar_boxes,
    libreoffice,
    paragraph,
    table,
    workbook,
)
from tests.lab.fixtures import APPS
from tests.lab.hints import follow


def refusal(agent, words, tool, **arguments):
    result = agent.raw(tool, **arguments)
    assert result.is_error, result.content[0].text
    error = parsed(result)
    assert words in error["hint"], error
    return error


def test_gnumeric_s_refusals_lead_to_exactly_the_cells_that_were_meant(agent, lab, person):
    (sheet := lab.folder / "blocks.csv").write_text("".join(f"a{n},b{n},c{n}\n" for n in range(1, 21)))
    app = lab.start("gnumeric", "--no-splash", sheet)
    try:
        here = {"window": lab.window(sheet.name)}
        agent("wait", **here, target='source=tree >> role=textbox[value="A1"]', timeout_ms=30_000)
        person.come_back()
        select = partial(agent, "element_action", **here, action="select")
        refused = partial(refusal, agent, **here)
        with person.at_work():
            agent("type_text", **here, text="x")
            refused("Escape", "element_action", action="select", value="A1")
            agent("press_keys", **here, keys="escape")
            error = refused("one of them", "element_action", action="select", value="Other!A1")
            assert sheet.name in error["message"]
            select(value=f"{sheet.name}!B2")
            agent("click", **here, x=200, y=330, modifiers=["ctrl"])
        with person.at_work(may_blink=True) as changes:  # Gnumeric refuses the copy in a new window
            assert "Select one block" in agent("read", **here)
        assert {name for change in changes for name in change} <= {"top"}
        with person.at_work():
            assert select(value="A1")["effect"] == "confirmed"
            agent("press_keys", **here, keys="delete")
            cells = agent("read", **here).split()
        assert cells == [f"{column}{n}" for n in range(1, 21) for column in "abc"][1:]
        with person.at_work(may_blink=True):
            refused("within the sheet", "element_action", action="select", value="A9999999")
            assert select(value="A2000")["cursor"] == "A2000"
            agent.raw("read", **here, range="A9999999")  # must not open that dialog either
            select(value="B2")
            agent("press_keys", **here, keys="delete")
            assert agent("read", **here, range="A2:C2") == "a2\t\tc2"
    finally:
        lab.stop(app)


def test_libreoffice_s_refusals_lead_to_the_words_and_cells_that_were_meant(agent, lab, person):
    locked = table("Locked", [["fixed"]]).replace('"Locked"', '"Locked" table:protected="true"')
    files = {
        "tale.fodt": document(paragraph("One is short.")),
        "book.fods": workbook(table("Grid", [["a1", "b1"]]), locked),
    }
    with libreoffice(lab, files) as (tale, book):
        agent("wait", window=tale, target="source=tree >> role=paragraph", timeout_ms=60_000)
        agent("wait", window=book, target="source=tree >> text=a1", timeout_ms=60_000)
        person.come_back()
        with person.at_work():
            write, refused = partial(agent, window=tale), partial(refusal, agent, window=tale)
            write("press_keys", keys="ctrl+f")
            write("wait", target='role=button[name="Find Next"]')
            font = {"action": "select", "target": 'role=combobox[name="Font Name"]'}
            if exposes_toolbar_boxes():
                refused("Press Escape", "element_action", **font, value="Noto Sans")
            write("press_keys", keys="escape")
            write("element_action", action="select_text", value="short")
            write("type_text", text="long")
            if exposes_toolbar_boxes():
                write("element_action", action="select_text", value="One")
                refused('action="select"', "click", target=font["target"])
                refused("Correct", "element_action", **font, value=" ")
                refused("a name's start", "element_action", **font, value="Unheard")
                name = re.search(
                    r"such as '(.*)'", refused("such as", "element_action", **font, value="Noto Se")["hint"]
                )[1]
                write("element_action", **font, value=name)
                size = {"action": "select", "target": 'role=combobox[name="Font Size"]'}
                assert "from 2 to" in refused("Correct", "element_action", **size, value="1")["message"]
                write("element_action", **size, value="2")
                assert (
                    agent.one(tale, "role=document >> text=One")["font"].items()
                    >= {"family": name, "size": 2}.items()
                )
            assert write("read") == "One is long."

            fill, refused = partial(agent, window=book, observe="none"), partial(refusal, agent, window=book)
            for value, words in [
                ("Grid!", "Sheet2!A1:C9"),
                ("Gird!A1", "one of them"),
                ("A9999999", "Correct"),
            ]:
                refused(words, "element_action", action="select", value=value)
            fill("type_text", text="x")
            refused("Escape", "element_action", action="select", value="B1")
            fill("press_keys", keys="escape")
            fill("element_action", action="select", value="Locked!A1")
            refused("not locked", "type_text", text="new\n")
            fill("element_action", action="select", value="Grid!B1")
            fill("type_text", text="new\n")
            eventually(lambda: agent("read", window=book, range="A1:B1"), "a1\tnew")


def test_what_calc_would_lose_by_a_read_is_given_up_as_the_hint_says(agent, lab, person):
    sheets = [table(name, [[f"{name} 1", "of:=SUM([.C1:.D1])"]]) for name in ("North", "South", "West")]
    with libreoffice(lab, {"areas.fods": workbook(*sheets)}) as (book,):
        agent("wait", window=book, target='source=tree >> text="North 1"', timeout_ms=60_000)
        person.come_back()
        act, refused = partial(agent, window=book), partial(refusal, agent, window=book)
        with person.at_work():
            act("element_action", action="select", value="A:B")
            refused("Select one cell", "read", range="South!A1")
            act("element_action", action="select", value="A1")
            assert act("read", range="South!A1") == "South 1"

            act("type_text", text="x")
            refused("Escape", "read", range="South!A1")
            act("press_keys", keys="escape")

            act("click", target='role=tab[name="South"]', modifiers=["ctrl"])
            follow(agent, refused("this sheet alone", "read", range="West!A1"))
            assert act("read", range="West!A1") == "West 1"
            assert act("read", range="North!A1") == "North 1"


def test_words_that_a_long_document_lacks_are_corrected_from_a_read(agent, lab, person):
    pages = [chapter(f"Part {n}") + paragraph(f"The harbour of part {n}.") for n in range(8)]
    with libreoffice(lab, {"long.fodt": document(*pages)}) as (tale,):
        agent("wait", window=tale, target="source=tree >> role=paragraph", timeout_ms=60_000)
        person.come_back()
        with person.at_work():
            words = {"window": tale, "target": "text=harbor of part 7"}
            refusal(agent, "exact words", "click", **words, count=2)
            assert "harbour of part 7" in agent("read", window=tale)
            words["target"] = "text=harbour of part 7"
            refusal(agent, 'action="select_text"', "click", **words)
            agent("element_action", window=tale, action="select_text", value="harbour of part 7")
            agent("click", **words)
            agent("press_keys", window=tale, keys="end")
            agent("type_text", window=tale, text=" Done.")
            assert "part 7. Done." in agent("read", window=tale)


NAMED = """<?xml version="1.0"?><gnm:Workbook xmlns:gnm="http://www.gnumeric.org/v10.dtd">
<gnm:SheetNameIndex><gnm:SheetName>Grid</gnm:SheetName></gnm:SheetNameIndex>
<gnm:Names><gnm:Name><gnm:name>Total</gnm:name><gnm:value>Grid!$A$2</gnm:value>
<gnm:position>A1</gnm:position></gnm:Name></gnm:Names>
<gnm:Sheets><gnm:Sheet><gnm:Name>Grid</gnm:Name><gnm:Cells>
<gnm:Cell Row="3" Col="2" ValueType="60">harbour</gnm:Cell></gnm:Cells></gnm:Sheet></gnm:Sheets>
</gnm:Workbook>"""


def test_a_named_cell_of_gnumeric_s_is_left_for_one_that_has_no_name(agent, lab, person):
    (sheet := lab.folder / "named.gnumeric").write_text(NAMED)
    app = lab.start("gnumeric", "--no-splash", sheet)
    try:
        here = {"window": lab.window(sheet.name)}
        agent("wait", **here, target='source=tree >> role=textbox[value="A1"]', timeout_ms=30_000)
        person.come_back()
        agent("press_keys", **here, keys="down")
        agent("wait", **here, target='source=tree >> role=textbox[value="Total"]')
        refusal(agent, "no name", "element_action", **here, action="select", value="B1")
        agent("click", **here, target="ocr=harbour")
        assert agent("element_action", **here, action="select", value="B1")["cursor"] == "B1"
    finally:
        lab.stop(app)


TOTAL = (
    '<table:named-expressions><table:named-range table:name="Total" table:base-cell-address="$Sums.$A$1"'
    ' table:cell-range-address="$Sums.$A$2"/></table:named-expressions>'
)


def test_a_formula_is_read_once_the_formula_bar_can_tell_it(agent, lab, person):
    sums = table("Sums", [["first", "of:=SUM([.C1:.D1])"], ["second", ""]])
    with libreoffice(lab, {"sums.fods": workbook(sums, TOTAL)}) as (book,):
        agent("wait", window=book, target="source=tree >> text=first", timeout_ms=60_000)
        person.come_back()
        act, formula = partial(agent, "element_action", window=book), {"range": "B1", "formulas": True}
        act(action="menu", value="View > Formula Bar")
        error = refusal(agent, "take a screenshot", "read", window=book, **formula)
        act(action="menu", value=re.search(r"with (.+?)\.", error["hint"])[1])
        if exposes_toolbar_boxes():
            act(action="select", value="A2")
            refusal(agent, "no name", "read", window=book, **formula)
            act(action="select", value="A1")
            assert agent("read", window=book, **formula).splitlines()[0] == "=SUM(C1:D1)"


def test_covered_text_is_typed_over_and_the_other_slides_are_read_as_the_warnings_say(agent, lab, person):
    cover = '<draw:rect svg:x="1cm" svg:y="4.5cm" svg:width="26cm" svg:height="9cm"/></draw:page>'
    slides = (APPS / "slide.fodp").read_text().replace("</draw:page>", cover, 1)
    with libreoffice(lab, {"covered.fodp": slides}) as (talk,):
        act = partial(agent, window=talk)
        act("wait", target="source=tree >> role=paragraph[value=Plan]", timeout_ms=60_000)
        person.come_back()
        refusal(
            agent, '"select_text"', "type_text", window=talk, target="role=paragraph[value=Costs]", text="x"
        )
        act("element_action", action="select_text", value="Costs")
        act("type_text", text="Risks")
        for _ in ("the edit", "the box's selection"):
            assert "Press Escape until nothing is." in act("read")
            act("press_keys", keys="escape")
        act("element_action", action="menu", value="View > Slide Pane")
        act("element_action", action="menu", value=re.search(r"Open it with (.+?)\.", act("read"))[1])
        assert act("read").startswith("--- Page 1 ---\nPlan\nRisks\n--- Page 2 ---\nNext")


def test_a_sheet_is_read_once_its_tab_is_clicked_where_no_tab_is_marked(lab, monkeypatch):
    tabs = calc_sheets._tabs
    monkeypatch.setattr(calc_sheets, "_tabs", lambda *where: (*tabs(*where)[:2], None))
    sheets = workbook(*(table(name, [[f"{name} 1"]]) for name in ("North", "South")))
    with libreoffice(lab, {"unmarked.fods": sheets}) as (book,), Desktop(env=lab.env) as desktop:
        window = desktop.window(book)
        window.locator('source=tree >> text="North 1"').wait(timeout_ms=60_000)
        with pytest.raises(DeskhandError, match="Click the tab of the sheet to read"):
            window.read(range="South!A1")
        window.locator('role=tab[name="South"]').click()
        window.locator('source=tree >> text="South 1"').wait(timeout_ms=60_000)
        assert window.read(range="South!A1").text == "South 1"
