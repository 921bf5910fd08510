import os
import shutil
from datetime import date
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import ExifTags, Image

from facelens.errors import Cancelled, UsageError
from facelens.library.photos import photo_at
from facelens.vision.photos import read_photo
from facelens.workflows import people
from facelens.workflows.enroll import enroll, enroll_faces
from facelens.workflows.erase import forget
from facelens.workflows.export import export_photos
from facelens.workflows.find import find, locate_faces
from facelens.workflows.records import Kind, Outcome
from facelens.workflows.review import label_audit, piles, refresh_suggestions
from facelens.workflows.scan import missing_folders, scan, scan_each
from tests.support.library import copy_photos, every_byte, query, side_by_side
from tests.support.platforms import needs_links


@pytest.fixture
def pile(orl, tmp_path):
    """Three photos of one person, two of another, and one of a third."""
    folder = tmp_path / "pile"
    for person, numbers in ((3, [1, 2, 3]), (5, [1, 2]), (6, [1])):
        copy_photos(orl, folder, [person], numbers)
    return folder


def sorted_piles(workspace):
    refresh_suggestions(workspace)
    return [(pile.kind, pile.name, len(pile.faces)) for pile in piles(workspace)]


def outcomes(results):
    return [result.outcome for result in results]


def test_groups_come_largest_first_and_one_name_labels_a_group(workspace, pile):
    (pile / "broken.jpg").write_text("no picture")
    results = scan(workspace, pile)
    assert [result.path.name for result in results if result.error] == ["broken.jpg"]
    assert sorted_piles(workspace) == [(Kind.GROUP, None, 3), (Kind.GROUP, None, 2), (Kind.LONE, None, 1)]
    people.name_faces(workspace, piles(workspace)[0].faces, "Ada")
    assert [photo.paths[0].name for photo in find(workspace, ["Ada"])] == ["s3-1.pgm", "s3-2.pgm", "s3-3.pgm"]


def test_suggestions_follow_each_confirmation_and_are_not_enrolled(workspace, pile):
    scan(workspace, pile)
    first, *others = piles(workspace)[0].faces
    people.name_faces(workspace, [first], "Ada")
    assert (Kind.SUGGESTED, "Ada", 2) in sorted_piles(workspace)
    assert people.people(workspace)[0].faces == 1
    people.rename(workspace, "Ada", "Eve")
    assert (Kind.SUGGESTED, "Eve", 2) in sorted_piles(workspace)

    people.reject_faces(workspace, others, "Eve")
    scan(workspace, pile)
    assert Kind.SUGGESTED not in [kind for kind, *_ in sorted_piles(workspace)]
    people.undo(workspace)
    assert (Kind.SUGGESTED, "Eve", 2) in sorted_piles(workspace)


def test_faces_taken_out_or_ignored_stay_so(workspace, pile, orl):
    scan(workspace, pile)
    larger, smaller, _ = piles(workspace)
    people.ungroup_faces(workspace, larger.faces[:1])
    people.ignore_faces(workspace, smaller.faces)
    scan(workspace, copy_photos(orl, pile, [3], [4, 5]))
    assert sorted_piles(workspace) == [(Kind.GROUP, None, 4), (Kind.LONE, None, 2), (Kind.IGNORED, None, 2)]
    people.unignore_faces(workspace, smaller.faces)
    assert (Kind.GROUP, None, 2) in sorted_piles(workspace)


def test_two_faces_of_one_photo_get_neither_one_group_nor_one_name(workspace, orl, tmp_path):
    side_by_side(orl, (3, 1), (3, 2)).save(tmp_path / "twins.png")
    scan(workspace, tmp_path / "twins.png")
    assert sorted_piles(workspace) == [(Kind.LONE, None, 2)]
    enroll(workspace, orl / "s3/3.pgm", "Ada")
    assert sorted_piles(workspace) == [(Kind.SUGGESTED, "Ada", 1), (Kind.LONE, None, 1)]


def test_a_rescan_reads_only_what_changed_and_follows_moves(workspace, pile, orl):
    scan(workspace, pile)
    people.name_faces(workspace, piles(workspace)[0].faces, "Ada")
    (pile / "new").mkdir()
    (pile / "s3-1.pgm").rename(pile / "new/moved.pgm")
    shutil.copy(orl / "s7/1.pgm", pile / "s6-1.pgm")
    assert outcomes(scan(workspace)) == [Outcome.KNOWN] + [Outcome.UNCHANGED] * 4 + [Outcome.READ]
    assert find(workspace, ["Ada"])[0].paths == [pile / "new/moved.pgm"]
    assert query(workspace, "SELECT count(*) FROM faces") == [(6,)]


def test_a_photo_whose_tags_were_edited_keeps_its_names(workspace, orl, tmp_path):
    path = tmp_path / "photo.jpg"
    side_by_side(orl, (3, 1)).save(path, quality=95)
    scan(workspace, path)
    people.name_faces(workspace, [1], "Ada")
    side_by_side(orl, (3, 1)).save(path, quality=95, comment="Five stars")
    assert scan(workspace, path)[0].faces == 0
    assert find(workspace, ["Ada"])[0].present_paths() == [path]
    side_by_side(orl, (5, 1)).save(path, quality=95)
    assert scan(workspace, path)[0].faces == 1
    assert (find(workspace, ["Ada"]), people.people(workspace)[0].faces) == ([], 1)


def test_a_cancelled_scan_resumes(workspace, pile, monkeypatch):
    monkeypatch.setattr("facelens.archive.batching._COMMIT_SECONDS", -1)

    def cancel(step):
        if step.stage == "Scanning" and step.done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        list(scan_each(workspace, pile, cancel))
    assert outcomes(scan(workspace)) == [Outcome.UNCHANGED] * 2 + [Outcome.READ] * 4


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_drive_loses_nothing(workspace, pile, mount_point_stays):
    scan(workspace, pile)
    before, away = (piles(workspace), find(workspace)), pile.rename(pile.with_name("away"))
    if mount_point_stays:
        pile.mkdir()
    assert scan(workspace) == []
    assert missing_folders(workspace) == ([] if mount_point_stays else [pile])
    assert (piles(workspace), find(workspace)) == before
    shutil.rmtree(pile, ignore_errors=True)
    away.replace(pile)
    assert set(outcomes(scan(workspace))) == {Outcome.UNCHANGED}


def test_pages_that_were_left_out_are_remarked_on(workspace, orl, tmp_path):
    side_by_side(orl, (3, 1)).save(tmp_path / "a.tif", append_images=[side_by_side(orl, (5, 1))], save_all=True)
    assert "only the first" in scan(workspace, tmp_path / "a.tif")[0].note


@needs_links
def test_a_loop_of_links_is_read_once(workspace, orl, tmp_path):
    folder = copy_photos(orl, tmp_path / "pile/inner", [3], [1])
    (folder / "back").symlink_to(tmp_path / "pile")
    (folder / "self.jpg").symlink_to(folder / "self.jpg")
    assert outcomes(scan(workspace, tmp_path / "pile")) == [Outcome.READ, Outcome.FAILED]


def test_misfiled_faces_and_doubled_people_are_flagged_until_answered(workspace, orl, tmp_path):
    for name, person, numbers in (("Ada", 3, [1, 2, 3]), ("Ada L", 3, [4]), ("Bob", 5, [1, 2, 3]), ("Cy", 6, [1, 2])):
        enroll(workspace, copy_photos(orl, tmp_path / name, [person], numbers), name)
    enroll(workspace, orl / "s6/3.pgm", "Cy")
    people.name_faces(workspace, [people.faces_of(workspace, "Cy")[-1].id], "Bob")
    doubled, misfiled = label_audit(workspace)
    assert (doubled.kind, doubled.name, doubled.other) == (Kind.DUPLICATE, "Ada L", "Ada")
    assert (misfiled.kind, misfiled.name, misfiled.other) == (Kind.MISFILED, "Bob", "Cy")
    assert [place.path for place in locate_faces(workspace, misfiled.faces)] == [orl / "s6/3.pgm"]
    people.keep_apart(workspace, "Ada L", "Ada")
    people.vouch_for_faces(workspace, misfiled.faces)
    assert label_audit(workspace) == []


def test_a_drawn_box_is_enrolled_only_if_it_holds_a_face(workspace, orl, tmp_path):
    picture = Image.new("RGB", (400, 192), "grey")
    picture.paste(side_by_side(orl, (3, 1)))
    picture.save(tmp_path / "photo.png")
    photo = read_photo(tmp_path / "photo.png")
    for name, box in (("Ada", (48, 60, 78, 88)), ("Back of a head", (290, 60, 70, 80))):
        enroll_faces(workspace, name, [(photo, workspace.models.detector.face_in(photo, box))], tmp_path / "photo.png")
    assert query(workspace, "SELECT status FROM faces_with_answers") == [("enrolled",), ("tagged",)]
    assert len(find(workspace, ["Ada", "Back of a head"])) == 1


def test_find_takes_people_together_and_days_and_export_replaces_nothing(workspace, orl, tmp_path):
    for folder, day, shots in (("b", "2021:05:01", [(2, 1), (5, 1)]), ("a", "2019:12:31", [(2, 2)])):
        exif = Image.Exif()
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{day} 23:59:00"
        (tmp_path / folder).mkdir()
        side_by_side(orl, *shots).save(tmp_path / folder / "photo.jpg", exif=exif, quality=95)
        scan(workspace, tmp_path / folder)
    group, lone = piles(workspace)
    people.name_faces(workspace, group.faces, "Ada")
    people.name_faces(workspace, lone.faces, "Bob")

    def years(*arguments):
        return [photo.taken.year for photo in find(workspace, *arguments)]

    assert years(["Ada"]) == years("Ada") == [2019, 2021]
    with pytest.raises(UsageError, match="ends before it begins"):
        years(["Ada"], date(2021, 1, 1), date(2019, 1, 1))
    assert years(["Ada", "Bob"]) == years(["Ada"], date(2020, 1, 1)) == [2021]
    assert years(["Ada"], None, date(2019, 12, 31)) == [2019]
    for _ in range(2):
        copies = list(export_photos(workspace, [photo.id for photo in find(workspace, ["Ada"])], tmp_path / "out"))
        assert [copy.target.name for copy in copies] == ["photo.jpg", "photo (2).jpg"]
    assert all(copy.target.read_bytes() == copy.source.read_bytes() for copy in copies)


def test_erasure_leaves_no_name_crop_or_vector_and_a_rescan_brings_nothing_back(workspace, orl, tmp_path):
    root, name = tmp_path / "photos", "Zenobia Quill"
    enroll(workspace, copy_photos(orl, root / name, [3], [1, 2]), "Zenobia Qill")
    copy_photos(orl, root / "May 2019", [3, 5], [3])
    side_by_side(orl, (3, 4), (5, 4)).save(root / "zenobia_quill and Bob.png")
    side_by_side(orl, (3, 5), (5, 5)).save(root / "Quill, Zenobia.png")
    scan(workspace, root)
    people.rename(workspace, "Zenobia Qill", name)
    people.ignore_faces(workspace, [2])
    theirs = (1, 2, *piles(workspace)[0].faces)
    traces = [b"Zenobia", b"zenobia"]
    traces += [jpeg[-200:-150] for (jpeg,) in query(workspace, f"SELECT jpeg FROM crops WHERE face_id IN {theirs}")]
    traces += [
        data[-40:] for (data,) in query(workspace, f"SELECT safetensors FROM features WHERE face_id IN {theirs}")
    ]
    (workspace.library.folder / ".0123456789ab.part.sqlite3").write_bytes(workspace.library.path.read_bytes())
    assert len(theirs) == 5

    assert forget(workspace, name) == 1
    left = every_byte(workspace.library.folder)
    assert not [trace for trace in traces if trace in left]
    assert people.history(workspace).undo is None
    assert workspace.index.memory.features == {}
    with workspace.library.read() as db:
        assert photo_at(db, root / "May 2019/s5-3.pgm")

    assert sum(result.faces for result in scan(workspace)) == 0
    assert sorted_piles(workspace) == [(Kind.GROUP, None, 3)]
    assert name.encode() not in every_byte(workspace.library.folder)
    assert enroll(workspace, root / name, name)[0].held
    assert enroll(workspace, root / name, name, sure=True)[0].added


def test_erasure_refreshes_the_persons_suggestions_and_leaves_the_others(workspace, pile):
    scan(workspace, pile)
    larger, smaller, _ = piles(workspace)
    people.name_faces(workspace, smaller.faces[:1], "Bob")
    refresh_suggestions(workspace)
    people.name_faces(workspace, larger.faces[:1], "Ada")
    forget(workspace, "Ada")
    assert sorted_piles(workspace) == [(Kind.SUGGESTED, "Bob", 1), (Kind.LONE, None, 1)]


def test_enrolling_takes_the_matching_face_and_otherwise_asks(workspace, orl, tmp_path):
    side_by_side(orl, (5, 1), (3, 1)).save(tmp_path / "two.png")
    assert enroll(workspace, tmp_path / "two.png", "Ada")[0].several_faces
    enroll(workspace, orl / "s3/2.pgm", "Ada")
    assert enroll(workspace, tmp_path / "two.png", "Ada")[0].added
    assert np.greater(people.faces_of(workspace, "Ada")[1].box[0], 150)


def test_copies_of_a_known_photo_are_each_looked_for_once(workspace, orl, tmp_path, monkeypatch):
    scan(workspace, folder := copy_photos(orl, tmp_path / "pile", [1], [1]))
    for number in range(40):
        shutil.copy(orl / "s1" / "1.pgm", folder / f"copy {number}.pgm")
    (folder / "s1-1.pgm").unlink()
    monkeypatch.setattr(os.path, "lexists", looked := Mock(wraps=os.path.lexists))
    assert outcomes(scan(workspace, folder)) == [Outcome.KNOWN] * 40
    assert looked.call_count < 40 * 10
    assert query(workspace, "SELECT count(*) FROM paths") == [(40,)]
