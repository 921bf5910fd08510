"""Searches by people, ages and folders, hidden people, portraits, and growing up."""

from datetime import date, timedelta
from pathlib import Path

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facelens
from facelens.ages import age_at, days_at_age
from facelens.dates import DateSource, PartialDate
from facelens.errors import UsageError
from facelens.vision.faces import Face, detection_from_box
from facelens.vision.portraits import portrait, portrait_by_the_eyes
from facelens.workflows import lives, overview, people
from facelens.workflows.export import write_sidecars
from tests.support.family import add_dated_photo, add_family
from tests.support.library import copy_photos


@pytest.fixture
def family(workspace, tmp_path):
    add_family(workspace, tmp_path / "Pictures")
    return workspace


def found(cli, *arguments):
    return [Path(line["path"]).stem for line in cli("find", *arguments, "--json").lines]


@pytest.mark.parametrize(
    ("born", "when", "words"),
    [
        ("2010-05-03", "2015-05-02", "4 years old"),
        ("2010-05-03", "2015-05-03", "5 years old"),
        ("2010-05-03", "2015", "4 or 5 years old"),
        ("2010-05-03", "2015-06", "5 years old"),
        ("2010", "2015", "4 or 5 years old"),
        ("2010-05-03", "2010", "under a year old"),
        ("2010-05-03", "2011", "under 2 years old"),
        ("2010-05-03", "2011-07-01", "1 year old"),
        ("2010-05-03", "2009", None),
    ],
)
def test_an_age_is_no_surer_than_its_dates(born, when, words):
    age = age_at(PartialDate.of(born), PartialDate.of(when))
    assert (age and age.in_words()) == words


@given(
    st.dates(date(1900, 1, 1), date(2030, 1, 1)) | st.just(date(2000, 2, 29)),
    st.sampled_from([4, 7, 10]),
    st.integers(1, 99),
)
def test_the_days_at_an_age_are_those_on_which_it_is_possible(birthday, known_digits, years):
    born = PartialDate.parse(birthday.isoformat()[:known_digits])
    first, last = days_at_age(born, years)
    for day, possible in ((first - timedelta(1), False), (first, True), (last, True), (last + timedelta(1), False)):
        age = age_at(born, PartialDate.of(day))
        assert (age.youngest <= years <= age.oldest) == possible


@pytest.mark.parametrize(
    ("arguments", "photos"),
    [
        (["Emma", "--age", 5], ["five", "print"]),
        (["Emma", "Noah", "--age", 5], ["five"]),
        (["Noah", "Emma", "--age", 5], []),
        (["Emma", "Noah", "--any", "--age", 5], ["five", "print", "noah"]),
        (["--age", 0], ["baby"]),
        (["Noah", "Ex", "--any"], ["five", "print", "noah", "undated"]),
        (["Emma", "--without", "Mum", "--without", "ex"], ["four"]),
        (["--without", "Emma"], ["sea", "noah"]),
        (["--folder", "MALAGA"], ["five", "sea"]),
        (["--folder", "pictures/sch"], ["noah"]),
        (["Mum", "--folder", "album"], ["baby", "six"]),
        (["--folder", "%"], []),
    ],
)
def test_the_terms_of_find_combine(family, cli, arguments, photos):
    assert found(cli, *arguments) == photos


def test_a_folder_is_matched_below_the_scanned_one_or_by_its_whole_path(family, cli, tmp_path):
    assert found(cli, "--folder", tmp_path.name) == []
    assert found(cli, "--folder", tmp_path / "Pictures" / "School") == ["noah"]


def test_an_age_needs_a_birthday_and_says_what_it_leaves_out(family, cli):
    assert "give Mum a birthday" in cli("find", "Mum", "--age", 30).err
    assert "between 0 and" in cli("find", "Emma", "--age", 99999).err
    assert "1 photo with no date" in cli("find", "Emma", "--age", 5).err


def test_a_hidden_persons_photos_show_only_when_they_are_asked_for(family, cli):
    everything = found(cli)
    cli("hide", "Ex")
    assert set(everything) - set(found(cli)) == {"print", "undated"}
    assert "2 photos with somebody hidden" in cli("find", "Emma").err
    assert found(cli, "Ex") == found(cli, "Emma", "Ex") == ["print", "undated"]
    assert {"name": "Ex", "faces": 2, "hidden": True} in cli("people", "--json").lines
    assert [each.name for each in facelens.often_with(family, "Emma")] == ["Mum"]
    facelens.undo(family)
    assert found(cli) == everything
    facelens.hide(family, "Ex")
    cli("unhide", "Ex")
    assert [each.name for each in facelens.often_with(family, "Emma")] == ["Mum", "Ex"]


def test_hiding_keeps_recognition_and_sidecars(workspace, orl, tmp_path):
    facelens.enroll(workspace, copy_photos(orl, tmp_path / "Ann", [22], [1, 2, 3]), "Ann")
    facelens.hide(workspace, "Ann")
    facelens.scan(workspace, copy_photos(orl, tmp_path / "new", [22, 30], [5]))
    assert [photo.path.name for photo in facelens.find(workspace)] == ["s30-5.pgm"]
    assert sum(sidecar.written for sidecar in write_sidecars(workspace)) == 3


def test_a_portrait_is_good_and_recent_and_then_stays(workspace, tmp_path):
    def name(*dates_and_qualities):
        faces = [
            add_dated_photo(workspace, tmp_path / f"{when}.jpg", when, quality=quality)[0]
            for when, quality in dates_and_qualities
        ]
        people.name_faces(workspace, faces, "Emma")
        return faces, people.person(workspace, "Emma").portrait

    poor, shown = name(("2020", 0.6), ("2021", 0.7))
    assert shown == poor[1]
    good, shown = name(("2010", 1.2), ("2019", 1.0), ("2024", 0.8))
    assert shown == good[1]
    better, shown = name(("2025", 1.3))
    assert shown == good[1]
    people.reject_faces(workspace, good, "Emma")
    assert people.person(workspace, "Emma").portrait == better[0]


def test_growing_up_takes_the_best_face_of_each_age(workspace, tmp_path):
    dates = {"2009-01-01": 1.0, "2010-06-01": 0.8, "2011-04-01": 1.0, "2011-06-01": 0.9, "2015": 1.0}
    faces = {when: add_dated_photo(workspace, tmp_path / when, when, quality=q)[0] for when, q in dates.items()}
    faces["edited"] = add_dated_photo(workspace, tmp_path / "scan", "2024-01-01", source=DateSource.LAST_EDIT)[0]
    people.name_faces(workspace, list(faces.values()), "Emma")
    assert [year.caption for year in facelens.growing_up(workspace, "Emma")] == ["2009", "2010", "2011", "2015"]
    people.set_birthday(workspace, "Emma", "2010-05-03")
    years = facelens.growing_up(workspace, "Emma")
    assert [(year.caption, year.face) for year in years] == [
        ("Baby", faces["2011-04-01"]),
        ("1", faces["2011-06-01"]),
        ("4–5", faces["2015"]),
    ]
    assert lives.looks_at(workspace, "Emma", PartialDate.of("2014"), other_than=0).face == faces["2015"]


def test_the_video_shows_each_year_and_replaces_no_other_video(workspace, cli, orl, tmp_path):
    facelens.enroll(workspace, copy_photos(orl, tmp_path / "Ann", [22], [1, 2, 3]), "Ann")
    film = tmp_path / "Ann.mp4"
    with pytest.raises(UsageError, match="two years"):
        facelens.save_growing_up(workspace, "Ann", film)
    for year, photo in enumerate(facelens.find(workspace), 2001):
        facelens.set_date(workspace, [photo.id], str(year))
    (tmp_path / "Ann" / "s22-2.pgm").unlink()
    for _ in range(2):
        assert [line["date"] for line in cli("growing-up", "Ann", "--video", film, "--json").lines] == [
            "2001",
            "2002",
            "2003",
        ]
    with av.open(film) as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]
    for number, year in enumerate(facelens.growing_up(workspace, "Ann")):
        wanted = lives.year_picture(workspace, year, 720)
        assert np.abs(frames[36 * number + 25][:600].astype(int) - wanted[:600]).mean() < 4
    film.write_bytes(b"the wedding")
    assert cli("growing-up", "Ann", "--video", film).status != 0
    assert film.read_bytes() == b"the wedding"


@given(st.floats(-60, 60), st.floats(0.6, 2))
def test_the_eyes_line_up_and_nothing_beyond_the_photo_is_black(angle, scale):
    turn = scale * np.exp(1j * np.radians(angle))
    matrix = np.array([[turn.real, -turn.imag, 100], [turn.imag, turn.real, 100]])
    found = detection_from_box((-40, -40, 80, 80)).mapped(matrix)
    image = np.full((200, 200, 3), 120, np.uint8)
    for x, y in found.landmarks[:2].round().astype(int):
        image[y - 3 : y + 4, x - 3 : x + 4] = 255
    picture = portrait_by_the_eyes(Face(image, found), 100)
    assert picture[44, [37, 63]].min() > 220
    assert min(picture.min(), portrait(Face(image, found), 100).min()) > 90


def test_faces_are_sorted_by_likeness_and_by_date(workspace, orl, tmp_path):
    facelens.enroll(workspace, orl / "s22" / "1.pgm", "Ann")
    facelens.scan(workspace, copy_photos(orl, tmp_path / "new", [2, 22, 30], [5]))
    first, ann, last = faces = [2, 3, 4]
    assert overview.most_alike_first(workspace, faces, "Ann")[0] == ann
    facelens.set_date(workspace, [first], "1990")
    facelens.set_date(workspace, [last], "2000")
    assert overview.newest_first(workspace, faces) == [last, first, ann]
