"""The search field, and the timeline that shows what it finds."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import Qt

import facelens
from facelens.workflows.records import PHOTO_ROW
from facelens_ui.search.reading import Vocabulary
from facelens_ui.tabs.gallery.timeline.layout import TimelineLayout
from tests.support.family import add_dated_photo, add_family
from tests.support.ui import visible_text
from tests.support.user import CTRL, Key

PEOPLE = dict.fromkeys(["Emma", "Noah", "Ann", "Ann Lee", "Zoë O’Neill", "May", "Person 5"], False) | {
    "Ex Partner": True
}
WORDS = Vocabulary(PEOPLE, ["2019-07 Summer in Lisbon", "2021-08 Summer in Lisbon", "Emma 5th birthday", "Zoo"])


@pytest.fixture
def user(start, workspace, tmp_path):
    add_family(workspace, tmp_path / "Pictures")
    return start()


def chips(user):
    return [term.title for term in user.window.search.terms]


def shown(user, workspace):
    files = {photo.id: photo.path.stem for photo in facelens.find(workspace)}
    return [files[photo] for photo in user.tab.page.browser.view.ids]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("emma at 5", ["Emma", "Age 5"]),
        ("Emma 5", ["Emma", "Age 5"]),
        ("em, aged 12", ["Emma", "Age 12"]),
        ("Noah 3 years old", ["Noah", "Age 3"]),
        ("Emma and Noah in 2019", ["Emma", "Noah", "2019"]),
        ("Emma or Noah", ["Emma", "Any of them", "Noah"]),
        ("Emma without ann lee", ["Emma", "Without Ann Lee"]),
        ("-Noah", ["Without Noah"]),
        ("Ann", ["Ann"]),
        ("Ann L", ["Ann Lee"]),
        ("zoe o'neill", ["Zoë O’Neill"]),
        ("Person 5", ["Person 5"]),
        ("May", ["May"]),
        ("May 2019", ["May 2019"]),
        ("14 Jul 2019", ["14 July 2019"]),
        ("2019-07", ["July 2019"]),
        ("2015-2018", ["2015 to 2018"]),
        ("from 2018 to 2015", ["2015 to 2018"]),
        ("since 2020 Noah", ["From 2020", "Noah"]),
        ("summer in lisbon Emma", ["Summer in Lisbon", "Emma"]),
        ("Ex", ["Ex"]),
        ("ex partner", ["Ex Partner"]),
    ],
)
def test_typed_words_are_read_as_people_ages_dates_and_folders(text, titles):
    assert [term.title for term in WORDS.readings(text)[0]] == titles


@given(st.text(max_size=30) | st.from_regex(r"[-0-9 a-z]{0,20}", fullmatch=True))
def test_any_text_can_be_read(text):
    assert all(term.title for reading in WORDS.readings(text) for term in reading)


@given(
    st.lists(st.tuples(st.floats(0.05, 20), st.sampled_from([b"", b"2019", b"2020-01", b"2021-03-04"])), max_size=60),
    st.integers(700, 2000),
)
def test_every_photo_has_one_place_within_the_width(photos, width):
    rows = np.array([(0, shape, date, -1, False, b"") for shape, date in photos], PHOTO_ROW)
    layout = TimelineLayout(np.sort(rows, order="date")[::-1], width, 160)
    assert list(itertools.chain(*(range(row.start, row.end) for row in layout.rows))) == list(range(len(photos)))
    for index in range(len(photos)):
        left, top, across, height = layout.area(index)
        assert left + across <= width + 0.01
        assert layout.photo_at(left + across / 2, top + height / 2) == index


def test_sparse_years_share_full_rows():
    rows = np.array([(0, 1.5, str(year), -1, False, b"") for year in range(2020, 2000, -1)], PHOTO_ROW)
    layout = TimelineLayout(rows, 1100, 160)
    assert len(layout.rows) == 5
    assert all(sum(list(layout.cells(row))[-1][1:]) == pytest.approx(1100) for row in layout.rows)
    assert sum(len(layout.groups_in(row)) for row in layout.rows) == 20


def test_chips_narrow_and_widen_a_search(user, workspace):
    user.search("Emma")
    assert user.tab.page is user.tab.person
    user.enter("at 5")
    assert (chips(user), shown(user, workspace)) == (["Emma", "Age 5"], ["print", "five"])
    assert "Emma at 5" in visible_text(user.tab) and "1 photo with no date" in visible_text(user.tab)
    user.enter("Noah")
    assert shown(user, workspace) == ["five"]
    user.tab.photos.combination.setCurrentIndex(1)
    user.wait()
    assert shown(user, workspace) == ["noah", "print", "five"]
    user.click("Remove Age 5")
    user.enter("without Mum album")
    assert shown(user, workspace) == ["print", "four"]
    user.click("Clear the search")
    assert len(shown(user, workspace)) == 8
    user.click("Pictures")
    assert chips(user) == ["Pictures"]
    user.press(Key.Key_1, Qt.KeyboardModifier.AltModifier)
    assert (chips(user), user.tab.page) == ([], user.tab.people)


def test_an_age_asks_for_the_birthday_that_it_needs(user, workspace):
    user.search("Mum 30")
    user.click("Set the birthday…")
    user.enter("1 Jan 1980")
    assert shown(user, workspace) == ["baby"]


def test_photos_are_selected_and_dated_by_keyboard(user, workspace):
    user.press(Key.Key_2, Qt.KeyboardModifier.AltModifier)
    user.press(Key.Key_End)
    user.press(Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    assert "2 photos selected" in visible_text(user.tab)
    user.press(Key.Key_T, CTRL)
    user.enter("2030")
    assert shown(user, workspace)[:2] == ["undated", "baby"]


def test_the_scrubber_goes_by_years_and_the_size_is_remembered(start, workspace, tmp_path):
    for year, number in itertools.product(range(2001, 2007), range(9)):
        add_dated_photo(workspace, tmp_path / f"{year}-{number}.jpg", f"{year}-06-01", faces=0)
    user = start()
    user.click("Photos")
    browser = user.tab.photos.browser
    browser.scrubber.setFocus()
    user.press(Key.Key_Down)
    user.press(Key.Key_Down)
    assert browser.scrubber.accessibleDescription() == "2004"
    browser.setFocus()
    user.press(Key.Key_Plus)
    assert (browser.view.places.row_height, browser.scrubber.accessibleDescription()) == (200, "2004")
    user.window.close()
    user = start()
    user.click("Photos")
    assert user.tab.photos.browser.view.places.row_height == 200
