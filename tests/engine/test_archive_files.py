"""What people have in their folders: dates, formats, bins, videos and rosters."""

import io
import os
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import facelens
from facelens.errors import PhotoError
from facelens.vision import photo_files
from facelens.vision.photo_files import Found, is_roster, name_in_file
from facelens.vision.photos import decode_photo, read_photo
from facelens.workflows.export import write_sidecars
from facelens.workflows.find import describe_photo
from facelens.workflows.records import Kind
from facelens.workflows.review import piles
from facelens.workflows.scan import scan_each
from tests.support.clips import Actor, Clip
from tests.support.data import SHARED, needs_shared
from tests.support.library import copy_photos, counts, side_by_side


def test_a_jpeg_without_its_end_marker_is_read_but_a_cut_one_is_not(orl):
    side_by_side(orl, (1, 1), (2, 1)).save(file := io.BytesIO(), "JPEG")
    whole = file.getvalue()
    for trailer in (b"", b"\0\0SEFT" * 50, b"ftyp\xff\xc4\0\0\xff\xda" * 50):
        assert np.array_equal(decode_photo(whole[:-2] + trailer).pixels, decode_photo(whole).pixels)
    with pytest.raises(PhotoError, match="cut off"):
        decode_photo(whole[: len(whole) * 3 // 4])


def test_jpeg_xl_is_scanned(workspace, orl, tmp_path):
    import pillow_jxl  # noqa: F401

    side_by_side(orl, (1, 1), (2, 1)).save(tmp_path / "pair.jxl")
    assert [result.faces for result in facelens.scan(workspace, tmp_path / "pair.jxl")] == [2]


@needs_shared
def test_a_raw_file_is_developed_and_dated(workspace, tmp_path):
    raw = shutil.copy(SHARED / "data/formats/camera/canon_eos_6d.dng", tmp_path)
    photo = read_photo(Path(raw))
    assert (max(photo.size) > 1000, photo.pixels.std() > 20) == (True, True)
    facelens.scan(workspace, raw)
    assert facelens.find(workspace)[0].taken.year > 2011


def test_what_is_passed_over_is_counted_by_kind(workspace, orl, tmp_path, monkeypatch):
    folder = tmp_path / "photos"
    kept = ["2019/a.pgm", "Photos.photoslibrary/originals/b.pgm"]
    bins = [
        "#Recycle/a.pgm",
        "$recycle.bin/a.pgm",
        "@Recycle/a.pgm",
        "My Previews.LRDATA/0/x",
        "Photos.photoslibrary/resources/a.pgm",
    ]
    for name in (*kept, *bins, "2019/a.CR2", "2019/a.MOV", "cloud.pgm"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(orl / "s1/1.pgm", folder / name)
    for name in ("notes.txt", "2019/a.pgm.xmp", "cloud"):
        (folder / name).write_text("")
    monkeypatch.setattr(photo_files, "_OFFLINE_ATTRIBUTES", 1)
    real = Path.lstat
    offline = type("Status", (), {"st_file_attributes": 1})
    monkeypatch.setattr(Path, "lstat", lambda path: offline if path.stem == "cloud" else real(path))
    results = list(scan_each(workspace, folder, passed_over=(others := Counter())))
    assert [result.path for result in results] == [folder / name for name in kept]
    assert others == {Found.CLUTTER: 5, Found.COMPANION: 2, Found.OFFLINE: 2, Found.OTHER: 1}


def test_an_unreadable_folder_is_called_one(workspace, tmp_path, monkeypatch):
    (locked := tmp_path / "photos" / "locked").mkdir(parents=True)
    real = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: real(tmp_path / "nowhere" if path == locked else path))
    assert [result.error for result in scan_each(workspace, tmp_path / "photos")] == ["The folder cannot be read."]


def test_picasas_names_are_read(workspace, orl, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    side_by_side(orl, (1, 1), (2, 1)).save(folder / "Garden.png")
    boxes = [
        "".join(f"{round(65535 * v):04x}" for v in (x / 304, 55 / 192, (x + 84) / 304, 150 / 192)) for x in (44, 176)
    ]
    faces = f"rect64({boxes[0]}),a1;rect64({boxes[1]}),ffffffffffffffff"
    (folder / ".picasa.ini").write_text(f"[Contacts2]\na1=Zoë 100%;;\n[garden.png]\nfaces={faces}\n", "utf-8")
    facelens.scan(workspace, folder)
    assert counts(workspace) == {"Zoë 100%": 1}


def test_a_video_lists_known_people_at_their_moment_and_starts_no_group(workspace, orl, tmp_path):
    facelens.enroll(workspace, copy_photos(orl, tmp_path / "ann", [4], [1, 2, 3]), "Ann")
    (folder := tmp_path / "clips").mkdir()
    for name, start in (("VID_20200102_030405.avi", 2), ("other.avi", 3)):
        Clip(orl, [Actor(4, (100, 96), start), Actor(7, (300, 96))], 5, rate=5).save(folder / name)
    (folder / "broken.mp4").write_text("no video")
    results = facelens.scan(workspace, folder)
    assert [(result.faces, bool(result.error)) for result in results] == [(0, True), (2, False), (2, False)]
    (first,) = [describe_photo(each) for each in facelens.find(workspace, "Ann") if each.taken]
    assert (first["moment"], first["taken"], first["confirmed"]) == (2, "2020-01-02T03:04:05", False)
    assert [pile.kind for pile in piles(workspace)] == [Kind.SUGGESTED, Kind.LONE]
    facelens.name_faces(workspace, piles(workspace)[0].faces, "Ann")
    assert {result.photo.suffix for result in write_sidecars(workspace)} == {".pgm"}
    facelens.forget(workspace, "Ann")
    (folder / "other.avi").touch()
    assert sum(result.faces for result in facelens.scan(workspace)) == 0


def test_a_roster_is_read_from_its_files_names(cli, workspace, orl, tmp_path):
    (folder := tmp_path / "roster").mkdir()
    for person, name in enumerate(("Ana Díaz", "Bo_Lind", "Chen Wei (2)"), 1):
        Image.open(orl / f"s{person}/1.pgm").save(folder / f"{name}.jpg")
    assert is_roster(list(folder.iterdir()))
    assert not is_roster([Path(f"{name}.jpg") for name in ("IMG_0001", "IMG_0002", "Ana Díaz 1", "Ana Díaz 2")])
    assert name_in_file(Path("Anne-Marie_Roy_02.png")) == "Anne-Marie Roy"
    assert cli("enroll", folder, "--names-from-files").status == 0
    assert counts(workspace) == {"Ana Díaz": 1, "Bo Lind": 1, "Chen Wei": 1}
