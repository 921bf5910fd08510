"""Names in and out of XMP."""

import os
import shutil

import pytest
from PIL import Image

from facelens.metadata.xmp.files import sidecar_of
from facelens.metadata.xmp.packet import MICROSOFT, MWG, Packet, XmpError
from facelens.metadata.xmp.regions import Conflict, Frame
from facelens.vision.faces import overlap
from facelens.workflows import people
from facelens.workflows.enroll import enroll
from facelens.workflows.erase import erase, plan_erasure
from facelens.workflows.export import write_sidecars
from facelens.workflows.records import Kind
from facelens.workflows.review import piles
from facelens.workflows.scan import scan
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED, needs_shared
from tests.support.library import counts, every_byte, query, side_by_side
from tests.support.pictures import stored_with_orientation
from tests.support.platforms import needs_posix
from tests.support.xmp import FOREIGN, described, names_in, with_names

TWO, LEFT, RIGHT = Frame(1, (304, 192)), (44, 52, 84, 100), (176, 52, 84, 100)
NAMES = ["<b>O'Neil</b>", "=1+1", "../x", "李雷", "Jos\u00e9", 'A & "B" {0}']


def named(workspace):
    return {p.name: [face.box for face in people.faces_of(workspace, p.name)] for p in people.people(workspace)}


def offered(workspace):
    return sorted((pile.name, pile.other, pile.note) for pile in piles(workspace) if pile.kind == Kind.XMP)


def left_to_right(workspace):
    return sorted(found := named(workspace), key=lambda name: found[name][:1])


def retype(sidecar, old, new):
    """As another program would correct a name."""
    sidecar.write_bytes(sidecar.read_bytes().replace(old.encode(), new.encode()) + b"\n")


@pytest.fixture
def tagged(orl, tmp_path):
    """A photo of two people, with a sidecar that names the first."""
    (tmp_path / "photos").mkdir()
    path = tmp_path / "photos/two.png"
    side_by_side(orl, (2, 1), (5, 1)).save(path)
    sidecar_of(path).write_bytes(with_names(b"", {"Zenobia": LEFT}, TWO))
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_is_measured_on_the_stored_picture_and_comes_back_in_place(tmp_path, orientation):
    shown, box = Image.new("L", (200, 100)), (20, 10, 40, 30)
    shown.paste(255, (20, 10, 60, 40))
    stored = Image.open(stored_with_orientation(shown, orientation, tmp_path / "a.png"))
    packet = with_names(b"", {"Ada": box}, Frame(orientation, shown.size))
    (mark,) = Packet(packet).marks(MWG)
    left, top, right, bottom = stored.getbbox()
    assert Frame(1, stored.size).box(mark.area) == pytest.approx((left, top, right - left, bottom - top))
    assert Frame(orientation, shown.size).box(mark.area) == pytest.approx(box)
    assert f'stDim:w="{stored.width}"'.encode() in packet


def test_names_stay_text():
    assert names_in(with_names(b"", {name: (30 * place, 0, 20, 20) for place, name in enumerate(NAMES)})) == NAMES


def test_writing_keeps_whatever_else_a_sidecar_holds():
    assert names_in(FOREIGN) == ["Jos\u00e9"]
    boxes = {"Ada": (82, 31, 38, 40), "Bob": (140, 30, 40, 40), "Cy": (20, 30, 40, 40)}
    written = with_names(FOREIGN, boxes)
    assert names_in(written) == ["Ada", "Bob", "Cy"]
    for kept in (b'xmp:Rating="4"', b"<m:Name>Rex<", b">Aunt<", b"<!-- a remark -->", b"<?xpacket end", b'Name="Nan"'):
        assert kept in written
    assert written.count(b"Regions>") == 1
    assert with_names(written, boxes) == written


def test_line_breaks_in_other_programs_values_survive():
    packet = described("<dc:source>one&#13;\ntwo</dc:source>", photoshop_Instructions="three&#10;four&#9;five")
    written = with_names(packet, {"Ada": (0, 0, 20, 20)})
    assert b"one&#13;\ntwo" in written
    assert b"three&#10;four&#9;five" in written


@pytest.mark.parametrize(
    "packet", [FOREIGN[:300], b"<a/>", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', b"<a>" * 5000 + b"</a>" * 5000]
)
def test_what_is_not_plain_xmp_is_refused(packet):
    with pytest.raises(XmpError):
        Packet(packet)


@pytest.mark.parametrize("rival", ["a.PNG", "a.heic"])
def test_lightrooms_sidecar_is_used_unless_another_picture_could_own_it(tmp_path, rival):
    for name in ("a.jpg", "a.xmp"):
        (tmp_path / name).touch()
    assert sidecar_of(tmp_path / "a.jpg").name == "a.xmp"
    (tmp_path / rival).touch()
    assert sidecar_of(tmp_path / "a.jpg").name == "a.jpg.xmp"


def test_a_sidecar_that_names_its_raw_file_is_not_the_jpegs(tmp_path):
    (tmp_path / "a.xmp").write_bytes(described(photoshop_SidecarForExtension="CR2"))
    assert sidecar_of(tmp_path / "a.jpg").name == "a.jpg.xmp"


@pytest.mark.parametrize("suffix", ["jpg", "tiff"])
def test_names_go_out_of_one_library_and_into_another_on_a_turned_photo(workspace, orl, tmp_path, suffix):
    path = stored_with_orientation(side_by_side(orl, (2, 1), (5, 1)), 6, tmp_path / f"turned.{suffix}")
    original = path.read_bytes()
    scan(workspace, path)
    people.name_faces(workspace, [1], NAMES[0])
    people.name_faces(workspace, [2], NAMES[3])
    assert [sidecar.written for sidecar in write_sidecars(workspace)] == [True]
    assert b'stDim:w="192"' in sidecar_of(path).read_bytes()
    other = Workspace(tmp_path / "other", workspace.models_folder)
    scan(other, path)
    assert named(other) == named(workspace)
    assert path.read_bytes() == original


def test_the_users_word_beats_a_sidecars(workspace, tagged):
    assert scan(workspace, tagged)[0].names == ("Zenobia",)
    people.reject_faces(workspace, [people.faces_of(workspace, "Zenobia")[0].id], "Zenobia")
    sidecar_of(tagged).write_bytes(sidecar_of(tagged).read_bytes() + b"\n")
    assert scan(workspace, tagged)[0].names == ()
    list(write_sidecars(workspace))
    assert b"Zenobia" not in sidecar_of(tagged).read_bytes()


def test_erasure_names_the_sidecars_and_they_bring_nobody_back(workspace, tagged, orl):
    scan(workspace, tagged.parent)
    assert erase(workspace, plan_erasure(workspace, "Zenobia")).holders.files == [sidecar_of(tagged)]
    side_by_side(orl, (2, 2), (5, 2)).save(tagged.with_name("new.png"))
    shutil.copy(sidecar_of(tagged), tagged.with_name("new.png.xmp"))
    sidecar_of(tagged).write_bytes(sidecar_of(tagged).read_bytes() + b"\n")
    scan(workspace)
    assert people.people(workspace) == []
    assert query(workspace, "SELECT x > 150 FROM faces") == [(1,), (1,)]
    assert b"Zenobia" not in every_byte(workspace.library.folder)


def test_regions_name_nobody_once_the_photo_is_cropped_but_outlast_resizing(workspace, tagged):
    written, picture = sidecar_of(tagged).read_bytes(), Image.open(tagged).copy()
    # The second person now stands where the first was marked.
    picture.crop((140, 0, 400, 192)).save(tagged)
    (result,) = scan(workspace, tagged)
    assert (result.faces, result.names) == (1, ())
    assert "cropped or turned" in result.note
    people.name_faces(workspace, [1], "Bob")
    assert "cropped or turned" in next(write_sidecars(workspace)).error
    assert sidecar_of(tagged).read_bytes() == written
    picture.resize((401, 253)).save(tagged)
    assert scan(workspace, tagged)[0].names == ("Zenobia",)


def test_a_broken_sidecar_does_not_cost_the_photos_faces(workspace, tagged):
    sidecar_of(tagged).write_text("<broken")
    (result,) = scan(workspace, tagged)
    assert (result.faces, result.error) == (2, None)
    assert "XMP cannot be read" in result.note
    people.name_faces(workspace, [1], "Ada")
    assert "left as it is" in next(write_sidecars(workspace)).error
    assert sidecar_of(tagged).read_text() == "<broken"


def test_regions_are_in_the_frame_that_their_sidecar_states(workspace, tagged):
    sidecar = sidecar_of(tagged)
    sidecar.write_bytes(with_names(described(tiff_Orientation=3), {"Ada": (44, 42, 84, 108)}, Frame(3, TWO.size)))
    scan(workspace, tagged)
    assert named(workspace)["Ada"][0][0] < 100
    people.name_faces(workspace, piles(workspace)[0].faces, "Bob")
    list(write_sidecars(workspace))
    assert [(mark.name, mark.area[0] > 0.5) for mark in Packet(sidecar.read_bytes()).marks(MWG)] == [
        ("Ada", True),
        ("Bob", False),
    ]


def test_a_mirrored_frame_that_the_faces_cannot_tell_is_asked_about(workspace, tagged):
    packet = with_names(b"", {"Ada": LEFT, "Bob": RIGHT}, TWO)
    stated = b'xmlns:tiff="http://ns.adobe.com/tiff/1.0/" tiff:Orientation="2" rdf:about'
    sidecar_of(tagged).write_bytes(packet.replace(b"rdf:about", stated))
    assert scan(workspace, tagged)[0].names == ()
    assert offered(workspace) == [("Ada", None, Conflict.MOVED.note), ("Bob", None, Conflict.MOVED.note)]


def test_a_crop_of_the_same_shape_confirms_nobody(workspace, orl, tmp_path):
    path, whole = tmp_path / "crop.png", side_by_side(orl, (2, 1), (5, 1), (6, 1), (7, 1))
    boxes = {name: (44 + 132 * place, 52, 84, 100) for place, name in enumerate(["Ada", "Bob", "Cy", "Di"])}
    sidecar_of(path).write_bytes(with_names(b"", boxes, Frame(1, whole.size)))
    whole.crop((132, 24, 558, 168)).save(path)
    (result,) = scan(workspace, path)
    assert (result.names, people.people(workspace)) == ((), [])
    assert "cropped" in result.note
    assert {note for *_, note in offered(workspace)} == {Conflict.MOVED.note}


def test_a_name_on_someone_elses_face_waits_in_review_until_it_is_answered(workspace, tagged, orl):
    enroll(workspace, [orl / "s2/2.pgm", orl / "s2/3.pgm"], "Ada")
    assert scan(workspace, tagged)[0].names == ()
    assert offered(workspace) == [("Zenobia", None, Conflict.SOMEONE_ELSE.note)]
    people.reject_faces(workspace, next(pile.faces for pile in piles(workspace) if pile.note), "Zenobia")
    assert (offered(workspace), counts(workspace)) == ([], {"Ada": 2})
    people.undo(workspace)
    assert offered(workspace)


def test_a_new_sidecar_starts_from_the_photos_own_metadata(workspace, orl, tmp_path):
    packet = described("<dc:subject><rdf:Bag><rdf:li>Holiday</rdf:li></rdf:Bag></dc:subject>", xmp_Rating=4)
    side_by_side(orl, (2, 1)).save(tmp_path / "a.jpg", xmp=packet)
    enroll(workspace, tmp_path / "a.jpg", "Ada")
    list(write_sidecars(workspace))
    written = (tmp_path / "a.jpg.xmp").read_bytes()
    assert (names_in(written), b'xmp:Rating="4"' in written, b">Holiday<" in written) == (["Ada"], True, True)


def test_a_rename_and_a_rejection_reach_microsofts_regions_and_the_keywords(workspace, tagged):
    regions = "".join(
        f'<rdf:li MPReg:PersonDisplayName="{name}" MPReg:Rectangle="{left}, 0.27, 0.276, 0.52"/>'
        for name, left in (("Ada", 0.145), ("Bob", 0.579))
    )
    sidecar_of(tagged).write_bytes(
        described(
            f"""<MP:RegionInfo rdf:parseType="Resource"><MPRI:Regions><rdf:Bag>{regions}</rdf:Bag></MPRI:Regions>
            </MP:RegionInfo><dc:subject><rdf:Bag><rdf:li>Ada</rdf:li><rdf:li>Bob</rdf:li><rdf:li>Bobsleigh</rdf:li>
            </rdf:Bag></dc:subject><digiKam:TagsList><rdf:Seq><rdf:li>People/Ada</rdf:li></rdf:Seq></digiKam:TagsList>"""
        )
    )
    assert sorted(scan(workspace, tagged)[0].names) == ["Ada", "Bob"]
    people.rename(workspace, "Ada", "Eve")
    people.reject_faces(workspace, [people.faces_of(workspace, "Bob")[0].id], "Bob")
    list(write_sidecars(workspace))
    written = sidecar_of(tagged).read_bytes()
    assert names_in(written) == names_in(written, MICROSOFT) == ["Eve"]
    assert b"Ada" not in written
    assert [each in written for each in (b">Eve<", b">People/Eve<", b">Bob<", b">Bobsleigh<")] == [1, 1, 0, 1]


@pytest.mark.parametrize("scanned", [True, False])
def test_an_undone_name_is_not_confirmed_again_and_leaves_the_sidecar(workspace, orl, tmp_path, scanned):
    side_by_side(orl, (2, 1)).save(path := tmp_path / "a.png")
    scan(workspace, path) if scanned else None
    enroll(workspace, path, "Ada")
    list(write_sidecars(workspace))
    people.undo(workspace)
    enroll(workspace, orl / "s5/1.pgm", "Bob")
    assert (scan(workspace, path)[0].names, counts(workspace), offered(workspace)) == ((), {"Bob": 1}, [])
    list(write_sidecars(workspace))
    assert names_in(sidecar_of(path).read_bytes()) == []


def test_undoing_an_import_takes_nothing_from_another_programs_sidecar(workspace, tagged):
    scan(workspace, tagged)
    people.undo(workspace)
    list(write_sidecars(workspace))
    assert names_in(sidecar_of(tagged).read_bytes()) == ["Zenobia"]
    assert offered(workspace) == [("Zenobia", None, Conflict.UNDONE.note)]


@pytest.mark.parametrize("sync", [scan, lambda workspace: list(write_sidecars(workspace))])
def test_a_name_corrected_in_another_program_is_taken(workspace, tagged, sync):
    scan(workspace, tagged.parent)
    retype(sidecar_of(tagged), "Zenobia", "Zoe")
    sync(workspace)
    assert (counts(workspace), names_in(sidecar_of(tagged).read_bytes())) == ({"Zoe": 1}, ["Zoe"])


def test_two_names_swapped_in_another_program_are_swapped_here(workspace, tagged):
    for first, second in (("Ada", "Bob"), ("Bob", "Ada")):
        sidecar_of(tagged).write_bytes(with_names(b"", {first: LEFT, second: RIGHT}, TWO) + b" " * ord(first[0]))
        scan(workspace, tagged)
        assert left_to_right(workspace) == [first, second]


@pytest.mark.parametrize("kept", ["Zoe", "Ada"])
def test_a_name_changed_on_both_sides_is_asked_about(workspace, tagged, kept):
    scan(workspace, tagged)
    (face,) = people.faces_of(workspace, "Zenobia")
    people.name_faces(workspace, [face.id], "Ada")
    retype(sidecar_of(tagged), "Zenobia", "Zoe")
    assert "Review" in next(write_sidecars(workspace)).error
    scan(workspace, tagged)
    assert (counts(workspace), names_in(sidecar_of(tagged).read_bytes())) == ({"Ada": 1}, ["Zoe"])
    assert offered(workspace) == [("Zoe", "Ada", Conflict.BOTH_CHANGED.note)]
    (people.name_faces if kept == "Zoe" else people.reject_faces)(workspace, [face.id], "Zoe")
    assert next(write_sidecars(workspace)).error is None
    assert (counts(workspace), names_in(sidecar_of(tagged).read_bytes()), offered(workspace)) == ({kept: 1}, [kept], [])


def test_a_name_taken_off_in_another_program_is_asked_about_but_a_lost_sidecar_is_written_again(workspace, tagged):
    scan(workspace, tagged)
    sidecar_of(tagged).unlink()
    scan(workspace, tagged)
    assert (offered(workspace), next(write_sidecars(workspace)).written) == ([], True)
    sidecar_of(tagged).write_bytes(described())
    assert not next(write_sidecars(workspace)).written
    assert offered(workspace) == [("Zenobia", None, Conflict.REMOVED.note)]


@pytest.mark.parametrize("link", [os.symlink, os.link])
@needs_posix
def test_a_sidecar_keeps_its_links_owner_and_permissions(workspace, tagged, tmp_path, link):
    scan(workspace, tagged)
    elsewhere = sidecar_of(tagged).rename(tmp_path / "elsewhere.xmp")
    link(elsewhere, sidecar_of(tagged))
    elsewhere.chmod(0o664)
    os.chown(elsewhere, owner := os.geteuid() or 1234, -1)
    people.rename(workspace, "Zenobia", "Zoe")
    assert next(write_sidecars(workspace)).written
    assert sidecar_of(tagged).samefile(elsewhere)
    assert names_in(elsewhere.read_bytes()) == ["Zoe"]
    assert (elsewhere.stat().st_uid, elsewhere.stat().st_mode & 0o777) == (owner, 0o664)


@needs_shared
def test_other_programs_regions_land_on_the_faces(workspace):
    scan(workspace, SHARED / "data/formats/xmp-regions")
    found = named(workspace)
    assert {name: len(boxes) for name, boxes in found.items()} == {
        "Marie Curie": 4,
        "Pierre Curie": 4,
    }
    assert all(overlap(box, (262, 146, 95, 139)) > 0.5 for box in found["Marie Curie"])
    assert query(workspace, "SELECT status, count(*) FROM faces_with_answers GROUP BY 1") == [
        ("enrolled", 8),
        ("marked", 1),
    ]
    assert offered(workspace) == [("Æske Øllegård", None, Conflict.NO_FACE.note)]


def test_the_library_can_be_changed_while_a_sidecar_is_written(workspace, orl, tmp_path, monkeypatch):
    def slow_drive(path, data):
        people.rename(workspace, "Ada", "Eve")
        path.write_bytes(data)

    enroll(workspace, shutil.copy(orl / "s1/1.pgm", tmp_path), "Ada")
    monkeypatch.setattr("facelens.library.database._WAIT_SECONDS", 0)
    with monkeypatch.context() as patched:
        patched.setattr("facelens.archive.sidecars.rewrite_file", slow_drive)
        list(write_sidecars(workspace))
    (result,) = write_sidecars(workspace)
    assert names_in(result.path.read_bytes()) == ["Eve"]
