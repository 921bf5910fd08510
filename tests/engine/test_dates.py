"""When a photo or a video was taken, with no more precision than is known."""

import json
import time
from datetime import date, datetime
from pathlib import Path

import av
import pytest
from PIL import ExifTags, Image

from facelens.dates import DateSource, PartialDate
from facelens.errors import UsageError
from facelens.metadata.dates import photo_date, video_date
from facelens.metadata.written_dates import date_in_folders, date_in_name
from facelens.workflows.find import find
from facelens.workflows.scan import scan

TAKEN, EDITED = "2009:06:14 10:30:00", "2021:02:03 08:00:00"
TAG = ExifTags.Base


@pytest.fixture
def new_york(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("only POSIX lets a process change its time zone")
    monkeypatch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


def dated(path, original=None, digitized=None, edited=None, zone=None, xmp=b""):
    exif = Image.Exif()
    exif.update({TAG.DateTime: edited} if edited else {})
    tags = {TAG.DateTimeOriginal: original, TAG.DateTimeDigitized: digitized, TAG.OffsetTimeOriginal: zone}
    exif.get_ifd(ExifTags.IFD.Exif).update({tag: text for tag, text in tags.items() if text})
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (8, 8)).save(path, exif=exif, xmp=xmp)
    with Image.open(path) as header:
        return photo_date(path, header)


def clip(path, **tags):
    with av.open(path, "w") as file:
        file.metadata.update(tags)
        stream = file.add_stream("mpeg4", rate=10, width=32, height=32)
        file.mux([*stream.encode(av.VideoFrame(32, 32, "yuv420p")), *stream.encode()])
    return path


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("a.jpg", {"original": "2009-06-14 10:30:00"}),
        ("a.jpg", {"digitized": TAKEN, "edited": EDITED}),
        ("a.jpg", {"original": "0000:00:00 00:00:00", "digitized": TAKEN}),
        ("a.jpg", {"original": "1970:01:01 00:00:00", "edited": TAKEN}),
        ("a.jpg", {"original": TAKEN, "zone": "   :  "}),
        ("a.jpg", {"digitized": EDITED, "xmp": b'<a photoshop:DateCreated="2009-06-14T10:30:00+02:00"/>'}),
        ("a.jpg", {"original": TAKEN, "xmp": b"<photoshop:DateCreated>2009</photoshop:DateCreated>"}),
        ("IMG_20090614_103000.jpg", {"edited": EDITED}),
        ("IMG_20010101_000001.jpg", {"original": TAKEN}),
        ("1966/a.jpg", {"original": TAKEN}),
        ("2009/a.jpg", {"edited": TAKEN}),
    ],
)
def test_the_best_source_gives_the_date(tmp_path, name, tags):
    assert dated(tmp_path / name, **tags).date.start == datetime(2009, 6, 14, 10, 30)


def test_a_date_keeps_its_zone_and_shows_a_source_that_disagrees(tmp_path):
    found = dated(tmp_path / "IMG_20110203.jpg", original=TAKEN, zone="+02:00")
    assert str(found.date) == "2009-06-14T10:30:00+02:00"
    assert found.in_words() == "14 June 2009, 10:30, as its metadata say, or 3 February 2011, as its name says"
    assert dated(tmp_path / "IMG_20090615_010000.jpg", original=TAKEN).rival is None


@pytest.mark.parametrize(
    ("photo", "beside"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.jpg", "a.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
        ("a(2).jpg", "a(2).jpg.json"),
        ("a (3).jpg", "a (3).jpg.supplemental-metadata.json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-modifié(1).jpg", "a.jpg(1).json"),
        (f"{'a' * 35}.jpg", f"{'a' * 35}.jpg.supple.json"),
    ],
)
def test_takeout_dates_a_photo(tmp_path, photo, beside):
    taken = datetime(2009, 6, 14, 10, 30)
    (tmp_path / beside).write_text(json.dumps({"photoTakenTime": {"timestamp": str(int(taken.timestamp()))}}))
    found = dated(tmp_path / photo, edited=EDITED)
    assert (found.date.start, found.source) == (taken, DateSource.TAKEOUT)
    (tmp_path / beside).write_text("[1")
    assert dated(tmp_path / photo) is None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("IMG-20090614-WA0001", "2009-06-14"),
        ("Screenshot 2009-06-14 at 10.30.00", "2009-06-14T10:30:00"),
        ("Screenshot 2009-06-14 at 1.30.00 PM", "2009-06-14T13:30:00"),
        ("ch1_20090614103000", "2009-06-14T10:30:00"),
        ("door-2009-06-14-2200", "2009-06-14T22:00:00"),
        ("door 2009-06-14 00.30", "2009-06-14T00:30:00"),
        ("PXL_20090614_003000123", "2009-06-13T20:30:00-04:00"),
        ("door-20090614T003000Z", "2009-06-13T20:30:00-04:00"),
        ("2009-06-14_1920x1080", "2009-06-14"),
        ("2009-06-14 1440p", "2009-06-14"),
        ("DSC_20090614-0001", "2009-06-14"),
        *((name, "None") for name in ("DSC_2009", "120090614", "20091399", "2009-0614", "200906141")),
    ],
)
def test_only_a_date_in_a_name_is_taken_for_one(new_york, name, expected):
    assert str(date_in_name(name)) == expected


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("1966-12-13 Christmas", "1966-12-13"),
        ("1966/Christmas", "1966"),
        ("1966/12/13", "1966-12-13"),
        ("1966/12 December", "1966-12"),
        ("1966/40 years wed", "1966"),
        ("2021/Christmas 1966", "1966"),
        *((name, "None") for name in ("1960s", "1960-1969", "100CANON", "tmp1966", "Room 1204", "20000 leagues")),
    ],
)
def test_a_folder_gives_what_its_name_says(folder, expected):
    assert str(date_in_folders(Path("/photos", folder))) == expected


@pytest.mark.parametrize(
    ("name", "tags", "expected"),
    [
        ("a.mp4", {"creation_time": "2009-06-14T06:30:00Z"}, "2009-06-14T02:30:00-04:00"),
        (
            "a.mp4",
            {"creation_time": "2009-06-14T02:30:00Z", "comment": "FUJIFILM DIGITAL CAMERA"},
            "2009-06-14T02:30:00",
        ),
        ("2009-06-14 1920x1080.mp4", {"creation_time": "2009-06-14T06:30:00Z"}, "2009-06-14T02:30:00-04:00"),
        ("PXL_20090614_063000123.mp4", {"creation_time": "2009-06-14T06:31:00Z"}, "2009-06-14T02:30:00-04:00"),
    ],
)
def test_a_videos_time_is_that_of_the_local_clock(new_york, tmp_path, name, tags, expected):
    assert str(video_date(clip(tmp_path / name, **tags)).date) == expected


def test_find_shows_both_dates_until_the_user_settles_it(cli, workspace, tmp_path):
    dated(photo := tmp_path / "IMG_20150101_120000.jpg", original=TAKEN)
    scan(workspace, photo)
    assert [line["other_date"] for line in cli("find", "--json").lines] == ["2015-01-01T12:00:00"]
    assert "Or taken 2015-01-01 12:00:00" in cli("find").out
    cli("date", "2009", photo)
    assert "Or taken" not in cli("find").out


def test_a_year_is_shown_and_searched_as_a_year(cli, workspace, tmp_path):
    dated(tmp_path / "1966/a.jpg")
    scan(workspace, tmp_path / "1966")
    assert find(workspace, since=date(1966, 6, 1), until=date(1966, 6, 30))[0].date.in_words() == "1966"
    assert not find(workspace, since=date(1967, 1, 1)) and not find(workspace, until=date(1965, 12, 31))
    assert "1966-01-01" not in cli("find").out
    cli("date", "1970-05", tmp_path / "1966/a.jpg")
    assert cli("find", "--json").lines[0]["date"] == "1970-05"


@pytest.mark.parametrize("text", ["1966", "1966-12", "1968-02", "1966-12-13", "2009-06-14T10:30:00-04:00"])
def test_a_stored_date_comes_back_the_same(text):
    parsed = PartialDate.parse(text)
    assert str(parsed) == text and parsed.end.isoformat().startswith(text[:19])


@pytest.mark.parametrize("text", ["", "14.6.87", "1987-13", "soon", "1987-06-14 10:30:00:00:00:00"])
def test_what_is_no_date_is_refused(text):
    with pytest.raises(UsageError, match="year first"):
        PartialDate.of(text)
