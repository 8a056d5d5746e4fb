"""Packs against the real app, covered by the person's window. Each is judged by the file that it saves."""

import contextlib
import re
import zipfile

from tests.knowledge.proving import configure, proving
from tests.lab.desktop import eventually

LIBRECAD_SETTINGS = "[Startup]\nFirstLoad=0\n[Defaults]\nUseQtFileOpenDialog=1\n"


def entities(path):
    """Each entity of a DXF file as its kind, then its first two points' x and y, or its radius."""
    lines = [line.strip() for line in path.read_text().splitlines()] if path.exists() else []
    if lines[-1:] != ["EOF"]:
        return None
    found = []
    for code, value in zip(*[iter(lines[lines.index("ENTITIES") + 1 :])] * 2, strict=False):
        if value == "ENDSEC":
            return found
        if code == "0":
            found.append([value])
        elif code in ("10", "20", "11", "21", "40"):
            found[-1].append(float(value))
    return None


def test_librecad_draws_what_the_saved_dxf_holds(office, tmp_path):
    configure(office.lab, "LibreCAD/LibreCAD.conf", LIBRECAD_SETTINGS)
    file, line, circle = tmp_path / "plate.dxf", ["LINE", 10, 20, 110, -7.5], ["CIRCLE", 5, 6, 25]
    with proving(office, "librecad", "LibreCAD - [", "librecad") as run:
        with office.person.at_work():
            result = run("draw_line", x1=10, y1=20, x2=110, y2=-7.5)
        assert (result["provenance"], result["source"]) == ("run", "LibreCAD 2.2.0 on Linux")
        run("save_as", path=str(file))
        eventually(lambda: entities(file), [line], 30)
        with office.person.at_work():
            run("draw_circle", x=5, y=6, radius=25)
            run("save")
            eventually(lambda: entities(file), [line, circle], 30)
            for name, left in (("undo", [line]), ("redo", [line, circle])):
                run(name)
                run("save")
                eventually(lambda: entities(file), left, 30)
            run("draw_rectangle", x1=0, y1=0, x2=4, y2=3)
            run("save")
            rectangle = ["LWPOLYLINE", 0, 0, 4, 0, 4, 3, 0, 3]
            eventually(lambda: entities(file), [line, circle, rectangle], 30)
        run("save_as", path=str(tmp_path / "copy.dxf"))  # the menu's item now names the first file
        eventually(lambda: entities(tmp_path / "copy.dxf"), [line, circle, rectangle], 30)


def sheet(path):
    """The text of each row's filled cells, and whether anything is bold."""
    with contextlib.suppress(zipfile.BadZipFile, OSError, EOFError), zipfile.ZipFile(path) as archive:
        content = archive.read("content.xml").decode()
        rows = [re.findall("<text:p>(.*?)</text:p>", row) for row in content.split("<table:table-row")]
        return list(filter(None, rows)), 'font-weight="bold"' in content
    return None


def test_calc_enters_what_the_saved_sheet_holds(office, tmp_path):
    configure(
        office.lab,
        "libreoffice/4/user/registrymodifications.xcu",
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        '<item oor:path="/org.openoffice.Office.Common/Misc">'
        '<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item></oor:items>',
    )
    (tmp_path / "costs.csv").write_text("pencil,2\n")
    office.lab.run(
        "soffice", "--headless", "--convert-to", "ods", "--outdir", tmp_path, tmp_path / "costs.csv"
    )
    file = tmp_path / "costs.ods"
    with proving(office, "calc", "costs.ods", "soffice", "--norestore", "--nologo", file) as run:
        office.agent("wait", window=run.window, target='role=cell[name="B1"]', timeout_ms=60_000)

        def saved(*rows, bold=False):
            run("save")
            eventually(lambda: sheet(file), (list(rows), bold), 30)

        run("set_cell", cell="A2", value="pen")
        run("set_cell", cell="B2", value="=B1*10")
        saved(["pencil", "2"], ["pen", "20"])
        run("go_to_cell", cell="B2")
        run.tool("press_keys", keys="shift+down")
        run("fill_down")
        run("bold")
        saved(["pencil", "2"], ["pen", "20"], ["200"], bold=True)
        run("undo")
        saved(["pencil", "2"], ["pen", "20"], ["200"])
        run("save")  # Calc drops a shortcut that comes while it saves, so a save must have ended
        run("redo")
        saved(["pencil", "2"], ["pen", "20"], ["200"], bold=True)
