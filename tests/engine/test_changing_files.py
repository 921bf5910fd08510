"""Copies, edits, late companions and drives that come and go."""

import io
import json
import os
import shutil
from datetime import datetime

import av
import numpy as np
import pytest
from PIL import ExifTags, Image

from facelens.metadata.xmp.regions import Conflict
from facelens.workflows import folders, people
from facelens.workflows.backup import backup, restore
from facelens.workflows.enroll import enroll
from facelens.workflows.find import faces_shown, find, set_date
from facelens.workflows.records import Kind, Outcome
from facelens.workflows.review import piles
from facelens.workflows.scan import scan
from facelens.workflows.workspace import Workspace
from tests.support.clips import Actor, Clip
from tests.support.library import copy_photos, counts, query, side_by_side
from tests.support.platforms import needs_links
from tests.support.xmp import Frame, with_names


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


def taken_at(time):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2009:06:14 {time}"
    return exif


def names_by_file(workspace):
    def names(photo):
        faces = [face.record for face in faces_shown(workspace, photo.id)]
        return [face.current_name for face in sorted(faces, key=lambda face: face.box)]

    return {photo.path.name: names(photo) for photo in find(workspace)}


def name_in_turn(workspace, *names):
    for name, (face,) in zip(names, query(workspace, "SELECT id FROM faces ORDER BY x"), strict=True):
        people.name_faces(workspace, [face], name)


@pytest.mark.parametrize("small_first", [True, False])
def test_a_smaller_copy_is_the_same_photo_with_the_best_file_in_front(cli, workspace, orl, folder, small_first):
    picture = side_by_side(orl, (2, 1), (5, 1))
    files = {
        "IMG-20200101-WA0001.jpg": (picture.resize((228, 144)), {}),
        "a.jpg": (picture, {"exif": taken_at("10:30:00")}),
    }
    for name, (image, options) in sorted(files.items(), reverse=not small_first):
        image.save(folder / name, **options)
        results = scan(workspace, folder)
        if not counts(workspace):
            name_in_turn(workspace, "Ada", "Bob")
    assert (sum(each.copy for each in results), counts(workspace), piles(workspace)) == (1, {"Ada": 1, "Bob": 1}, [])
    (photo,) = find(workspace)
    assert ([path.name for path in photo.paths], photo.size, photo.taken.year) == (
        sorted(files)[::-1],
        (304, 192),
        2009,
    )
    cli("find", "Ada", "--export", folder.parent / "out")
    assert [path.name for path in (folder.parent / "out").iterdir()] == ["a.jpg"]
    people.undo(workspace)
    assert names_by_file(workspace) == {"a.jpg": ["Ada", None]}
    (folder / "a.jpg").unlink()
    scan(workspace)
    assert (find(workspace)[0].size, cli("faces", "Ada", "--json").lines[0]["box"][2] < 70) == ((228, 144), True)


def test_the_shots_of_a_burst_and_two_people_before_one_backdrop_are_no_copies(workspace, orl, folder):
    picture = side_by_side(orl, (2, 1))
    picture.save(folder / "burst 1.jpg", quality=90)
    picture.point(lambda value: value + 1).save(folder / "burst 2.jpg", quality=90)
    for name, time, size in (("c", "10:30:00", (172, 192)), ("d", "10:30:01", (129, 144))):
        side_by_side(orl, (7, 1)).resize(size).save(folder / f"{name}.jpg", exif=taken_at(time))
    for person, size in ((5, (2000, 1500)), (10, (1600, 1200))):
        hall = Image.linear_gradient("L").resize((2000, 1500))
        hall.paste(Image.open(orl / f"s{person}/1.pgm").resize((46, 56)), (975, 720))
        hall.resize(size).save(folder / f"hall {person}.jpg")
    scan(workspace, folder)
    assert len(find(workspace)) == 6


@pytest.mark.parametrize("original_comes_later", [False, True])
def test_a_crop_in_the_place_of_a_moved_photo_leaves_it_its_faces(workspace, orl, folder, original_comes_later):
    picture = side_by_side(orl, (2, 1), (5, 1))
    picture.save(folder / "a.jpg", exif=taken_at("10:30:00"))
    scan(workspace, folder)
    name_in_turn(workspace, "Ada", "Bob")
    original = (folder / "a.jpg").rename(folder.parent / "original.jpg")
    picture.crop((150, 0, 304, 192)).save(folder / "a.jpg")
    if original_comes_later:
        scan(workspace)
        assert counts(workspace) == {"Ada": 1, "Bob": 1}
    original.rename(folder / "original.jpg")
    scan(workspace)
    assert names_by_file(workspace) == {"original.jpg": ["Ada", "Bob"], "a.jpg": ["Bob"]}
    assert {photo.taken for photo in find(workspace)} == {datetime(2009, 6, 14, 10, 30)}


def test_renumbering_a_burst_moves_no_name_and_no_date(workspace, orl, folder):
    for number in (1, 2):
        shot = side_by_side(orl, (2, 1)).point(lambda value, brighter=number: value + brighter)
        shot.save(folder / "1.jpg", exif=taken_at(f"10:30:0{3 - number}"))
        scan(workspace, folder)
        if number == 1:
            name_in_turn(workspace, "Ada")
            set_date(workspace, [find(workspace)[0].id], "1999")
            (folder / "1.jpg").rename(folder / "2.jpg")
    assert names_by_file(workspace) == {"2.jpg": ["Ada"], "1.jpg": [None]}
    assert [str(photo.date) for photo in find(workspace)] == ["1999", "2009-06-14T10:30:01"]


def test_an_old_sidecar_names_no_stranger_in_the_photo_that_took_its_place(workspace, orl, folder):
    (folder / "a.jpg.xmp").write_bytes(with_names(b"", {"Ada": (45, 60, 82, 90)}, Frame(1, (172, 192))))
    for person in (2, 13):
        side_by_side(orl, (person, 1)).save(folder / "a.jpg")
        scan(workspace, folder)
    (folder / "a.jpg.xmp").write_bytes((folder / "a.jpg.xmp").read_bytes() + b"\n")
    scan(workspace)
    assert names_by_file(workspace) == {"a.jpg": [None]}
    assert [(pile.kind, pile.note) for pile in piles(workspace)] == [(Kind.XMP, Conflict.REPLACED.note)]


def test_a_portrait_that_was_ignored_stays_ignored_but_its_sitter_is_asked_about(workspace, orl, folder):
    side_by_side(orl, (2, 1)).save(folder / "first.jpg")
    scan(workspace, folder)
    people.ignore_faces(workspace, [1])
    side_by_side(orl, (5, 1), (2, 1)).rotate(4, Image.Resampling.BICUBIC).resize((260, 170)).save(folder / "wall.jpg")
    side_by_side(orl, (2, 4)).save(folder / "visit.jpg")
    scan(workspace)
    assert {pile.kind: len(pile.faces) for pile in piles(workspace)} == {Kind.LONE: 2, Kind.IGNORED: 2}


def test_companions_that_come_after_their_photo_are_read(workspace, orl, folder):
    side_by_side(orl, (2, 1)).save(folder / "a.jpg")
    scan(workspace, folder)
    (folder / "a.jpg.json").write_text(json.dumps({"photoTakenTime": {"timestamp": "1245000000"}}))
    assert [each.outcome for each in scan(workspace)] == [Outcome.KNOWN]
    assert find(workspace)[0].taken.year == 2009
    (folder / ".picasa.ini").write_text("stray\n[a.jpg]\n  =\nfaces=rect64(43005000bd00c800),0a1\n")
    assert "contacts.xml" in scan(workspace)[0].note
    (folder.parent / "contacts.xml").write_text('<contacts><contact id="a1" name="Ada"/></contacts>')
    assert scan(workspace)[0].names == ("Ada",)
    assert [each.outcome for each in scan(workspace)] == [Outcome.UNCHANGED]


@needs_links
def test_a_linked_folder_can_be_excluded(workspace, orl, folder, tmp_path):
    (folder / "link").symlink_to(copy_photos(orl, tmp_path / "private", [2], [1]))
    assert len(scan(workspace, folder)) == 1
    folders.exclude_folder(workspace, folder / "link")
    assert (find(workspace), scan(workspace)) == ([], [])


@pytest.mark.parametrize("drive", ["mounted", pytest.param("linked", marks=needs_links)])
def test_a_drive_in_a_sub_folder_may_be_unplugged_but_an_emptied_folder_is_not_one(workspace, orl, folder, drive):
    copy_photos(orl, folder / "emptied", [5], [1])
    real = copy_photos(orl, folder / "drive" if drive == "mounted" else folder.parent / "drive", [2], [1])
    if drive == "linked":
        (folder / "drive").symlink_to(real)
    scan(workspace, folder)
    real.rename(folder.parent / "away")
    if drive == "mounted":
        real.mkdir()
    (folder / "emptied/s5-1.pgm").unlink()
    scan(workspace)
    assert folders.missing(workspace) == [folder / "emptied/s5-1.pgm"]


def test_a_drive_whose_mount_point_goes_with_it_is_unplugged(workspace, orl, folder, monkeypatch):
    drive = copy_photos(orl, folder / "drive/2019", [2], [1]).parent
    copy_photos(orl, folder, [5], [1])
    monkeypatch.setattr(os.path, "ismount", lambda path: path == drive and drive.exists())
    scan(workspace, folder)
    shutil.rmtree(drive)
    scan(workspace)
    assert folders.missing(workspace) == []


@pytest.mark.parametrize("system", ["the same", "Windows"])
def test_a_restore_on_another_computer_asks_where_the_photos_are(cli, workspace, orl, folder, tmp_path, system):
    old = Workspace(tmp_path / "old", workspace.models_folder)
    scan(old, copy_photos(orl, folder / "2019", [2], [1, 2]).parent)
    was = str(folder)
    if system == "Windows":
        was = r"Q:\Users\Ada\Pictures"
        with old.library.write() as db:
            for table in ("paths", "scanned_folders"):
                for (path,) in db.execute(f"SELECT path FROM {table}").fetchall():
                    foreign = path.replace(os.fsencode(folder), was.encode()).replace(b"/", b"\\")
                    db.execute(f"UPDATE {table} SET path = ? WHERE path = ?", (foreign, path))
    backup(old, tmp_path / "backup")
    new = folder.rename(tmp_path / "new")
    assert f'folders --move "{was}"' in cli("restore", tmp_path / "backup").err
    assert cli("folders", "--move", was, new).status == 0
    assert folders.lost_folders(workspace) == []
    assert [each.outcome for each in scan(workspace)] == [Outcome.UNCHANGED] * 2
    restore(workspace, tmp_path / "backup")


@pytest.fixture
def video(workspace, orl, folder):
    """Ann comes into a clip only in its middle."""
    clip = Clip(orl, [Actor(4, (100, 96), 4, 8)], 12, rate=2)
    with av.open(folder / "clip.mp4", "w", options={"movflags": "faststart"}) as file:
        stream = file.add_stream("mpeg4", rate=2, width=clip.size[0], height=clip.size[1], options={"g": "1", "q": "2"})
        for frame in clip.frames():
            noisy = frame.pixels // 8 * 8 + np.random.default_rng(0).integers(0, 8, frame.pixels.shape, np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(noisy, "rgb24")))
        file.mux(stream.encode())
    return folder / "clip.mp4"


def retag(path):
    with av.open(io.BytesIO(path.read_bytes())) as old, av.open(path, "w") as new:
        new.metadata["title"] = "Five stars"
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in (each for each in old.demux() if each.size):
            packet.stream = stream
            new.mux(packet)


def test_a_retagged_video_keeps_its_names(workspace, video):
    scan(workspace, video.parent)
    name_in_turn(workspace, "Ann")
    retag(video)
    assert [each.outcome for each in scan(workspace)] == [Outcome.KNOWN]
    assert [photo.present_paths() for photo in find(workspace, "Ann")] == [[video]]


@pytest.mark.parametrize("lacking", ["middle", "end"])
def test_a_video_that_is_not_whole_gets_a_note_and_is_read_again_once_it_is(workspace, orl, video, lacking):
    enroll(workspace, orl / "s4/1.pgm", "Ann")
    whole = video.read_bytes()
    quarter = len(whole) // 4
    video.write_bytes(whole[:quarter] + (bytes(2 * quarter) + whole[3 * quarter :]) * (lacking == "middle"))
    (result,) = scan(workspace, video.parent)
    assert (result.faces, "gave no picture" in result.note) == (0, True)
    video.write_bytes(whole)
    (result,) = scan(workspace)
    assert (result.faces, result.note, len(find(workspace))) == (1, None, 2)


def test_a_photo_whose_capture_time_was_corrected_keeps_its_names(workspace, orl, folder):
    for time in ("10:30:00", "11:30:00"):
        side_by_side(orl, (2, 1)).save(folder / "a.jpg", exif=taken_at(time))
        scan(workspace, folder)
        if not counts(workspace):
            name_in_turn(workspace, "Ada")
    assert ([photo.taken.hour for photo in find(workspace, "Ada")], counts(workspace)) == ([11], {"Ada": 1})
