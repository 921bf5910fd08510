"""A club's fortnight with a timetable, through the command line and through the window."""

import csv
from datetime import date

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

import facelens
from facelens_ui.sheets.words import sheet_table
from tests.support.door import put_list, seen
from tests.support.fortnight import SHEET, TIMETABLE, compose_fortnight
from tests.support.ui import visible_text
from tests.support.user import Key

FORTNIGHT = (date(2026, 3, 2), date(2026, 3, 15))


@pytest.fixture(scope="module")
def fortnight(orl, tmp_path_factory):
    return compose_fortnight(orl, tmp_path_factory.mktemp("fortnight"))


def fill(user, **texts):
    """Type into the fields with these accessible names, and press Enter."""
    fields = {each.accessibleName(): each for each in user.front.findChildren(QLineEdit) if each.isVisible()}
    for name, text in texts.items():
        field = fields[name.replace("_", " ")]
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
    QTest.keyClick(field, Key.Key_Return)
    user.wait()


def click_cell(user, view, row, column):
    QTest.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(view.cells.index(row, column)).center()
    )
    user.wait()


def test_a_fortnight_through_the_command_line(fortnight, cli, workspace, themed, tmp_path):
    for source in ("members.csv", "photos"):
        assert cli("members", "Juniors", "--import", fortnight / source).status == 0
    for options in TIMETABLE:
        assert cli("meetings", "Juniors", *options).status == 0
    assert cli("watch", *sorted((fortnight / "recordings").iterdir())).status == 0
    for title in ("Juniors", None):
        header, rows = sheet_table(facelens.sheet(workspace, *FORTNIGHT, title))
        assert [header, *rows] == SHEET
    shown = cli("register")
    assert "Wed 4 Mar, 18:00: No camera was watching from 18:00 to 19:29." in shown.out
    assert shown.err == "Seen outside the meetings: Bo Lind on Sat 7 Mar at 11:00.\n"
    assert [line["kind"] for line in cli("meetings", "Juniors", "--json").lines] == ["weekly"] * 2 + [
        "single",
        "cancelled",
    ]

    cli("tick", "104", "2026-03-02", "--excused", "--note", "<b>Dentist</b>")
    cli("tick", "Finn Oake", "2026-03-06", "--arrived", "22:30", "--left", "0:15")
    cli("tick", "Ada Quill", "2026-03-06", "--note", "Had the keys")
    lines = {(line["name"][0], line["date"][-1]): line for line in cli("register", "--json").lines}
    assert [lines["F", "6"][key] for key in ("status", "hours", "number", "overruled")] == ["late", 1.75, "106", True]
    cli("register", "--csv", tmp_path / "sheet.csv", "--print", tmp_path / "sheet.html")
    di = list(csv.DictReader((tmp_path / "sheet.csv").read_text("utf-8-sig").splitlines()))[3]
    assert [di[key] for key in ("number", "2026-03-02", "2026-03-04", "days excused")] == [
        "104",
        "excused",
        "unknown",
        "1",
    ]
    page = (tmp_path / "sheet.html").read_text("utf-8")
    assert all(text in page for text in ("Signed", "(no photo)", "Di Novak: &lt;b&gt;Dentist"))


def test_a_fortnight_through_the_window(fortnight, start, workspace, tmp_path):
    user = start()
    tab = user.window.show_tab("Live")
    page = tab.list.register
    user.click("New list")
    fill(user, Name="Juniors")
    user.drop(fortnight / "members.csv")
    assert user.dialog.table.item(5, 1).text() == "106" and facelens.people(workspace) == []
    user.click("Import 6 members")
    user.drop(fortnight / "photos")
    assert "5 members imported" in visible_text(tab)

    tab.list.pages.setCurrentIndex(2)
    user.click("Add weekly meetings…")
    for day in ("Mon", "Wed"):
        user.click(day)
    fill(user, Starts="6 pm", Ends="half past")
    assert "“half past” is not a time of day" in visible_text(user.dialog)
    fill(user, Ends="19.30")
    user.click("Add a meeting…")
    fill(user, Day="2026-03-06", Starts="22:00", Ends="0:30")
    assert "Mondays and Wednesdays, 18:00–19:30" in visible_text(tab)

    user.drop(fortnight / "recordings")
    user.click("Watch them")
    user.click("Show the register")
    page.period.ask_for_dates()
    user.wait()
    fill(user, First_day="2026-03-02", Last_day="2026-03-15")
    page.open_meeting(4)
    user.click("Cancel this meeting")
    cells = page.sheet.cells
    assert [[cells.index(row, at).data() for at in range(5)] for row in range(6)] == [
        [*row[2:6], ""] for row in SHEET[1:7]
    ]
    assert cells.shown.summaries == ["3 of 6", "2 seen", "3 of 6", "3 of 6", "Cancelled"]
    assert "Bo Lind on Sat 7 Mar" in visible_text(page)

    click_cell(user, page.sheet, 3, 3)
    user.click("Unknown face at 18:01")
    assert "Was this Di Novak?" in visible_text(page)
    user.click("Yes")
    assert cells.index(3, 3).data() == "18:01"
    click_cell(user, page.sheet, 5, 0)
    assert "no photo of this person" in visible_text(page)
    fill(user, Arrived="18:20", Note="Signed the book")
    assert (cells.index(5, 0).data(), page.sheet.cell.note) == ("18:20 late *", "Signed the book")
    page.open_meeting(1)
    user.click("Mark the unknown as absent")
    assert cells.shown.summaries[1] == "2 of 6"
    tab.list.export(tmp_path / "sheet.pdf")
    user.wait()
    assert (tmp_path / "sheet.pdf").read_bytes().startswith(b"%PDF")


@pytest.fixture
def secretary(start, workspace):
    put_list(workspace, "Club", "ABC")
    seen(workspace, "AB", "2 18:00")
    seen(workspace, "C", "2 18:05", picture="maybe")
    user = start()
    user.tab = user.window.show_tab("Live")
    user.wait()
    user.press(Key.Key_2, Qt.KeyboardModifier.AltModifier)
    user.click("Go to Mon 2 Mar 2026")
    return user


def test_the_sheet_is_corrected_from_the_keyboard(secretary):
    page = secretary.tab.list.register
    secretary.click("1 question")
    assert "Was C there in person?" in visible_text(page)
    secretary.click("No, it was a picture")
    assert page.sheet.hasFocus() and page.sheet.cell.status == "absent"
    for key, status in ((Key.Key_Space, "present"), (Key.Key_E, "excused"), (Key.Key_Delete, "absent")):
        secretary.press(key)
        assert page.sheet.cell.status == status
    secretary.press(Key.Key_Up)
    secretary.press(Key.Key_Return)
    assert "Seen at 18:00." in visible_text(page)
    secretary.press(Key.Key_Escape)
    assert not page.details.isVisible()


def test_a_typed_year_counts_in_the_period_and_in_a_members_dates(secretary, workspace):
    page = secretary.tab.list
    for last, expected in (("2028-03-20", date(2028, 3, 20)), ("2027", date(2027, 12, 31))):
        page.register.period.ask_for_dates()
        secretary.wait()
        fill(secretary, Last_day=last)
        assert page.register.period.days == (date(2026, 3, 1), expected)
    secretary.press(Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    for column, text in ((3, "2026"), (1, "0042")):
        page.members.members.setData(page.members.members.index(0, column), text)
        secretary.wait()
    assert facelens.member_lists(workspace)["Club"][0] == facelens.Member("A", None, date(2026, 12, 31), "0042")


def test_the_preview_asks_what_a_file_leaves_open(secretary, workspace, tmp_path):
    (path := tmp_path / "new.csv").write_bytes("Name;Joined\nZoë Müller;01/02/2026\nC;\n".encode("cp1252"))
    secretary.drop(path)
    secretary.click("Day first")
    secretary.click("Zoë")
    secretary.click("Import 2 members")
    assert facelens.member_lists(workspace)["Club"][-1] == facelens.Member("Zoë Müller", date(2026, 2, 1))
