import shutil
from xml.dom import minidom

import pytest
from PIL import Image

from facelens.library import xmp
from facelens.library.xmp import Frame, Region, XmpError, read_regions, write_regions
from facelens.vision.faces import overlap
from facelens.workflows import people
from facelens.workflows.scan import scan
from facelens.workflows.sidecars import write_sidecars
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED, needs_shared
from tests.support.library import every_byte, query, side_by_side
from tests.support.pictures import stored_with_orientation

FRAME = Frame(1, (200, 100))
NAMES = ["<b>O'Neil</b>", "=1+1", "../x", "李雷", "Jos\u00e9", 'A & "B" {0}']
FOREIGN = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<r:Description r:about="uuid:1" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
 xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:a="http://ns.adobe.com/xmp/sType/Area#">
<!-- a remark -->
<m:Regions r:parseType="Resource"><m:RegionList><r:Bag>
 <r:li r:parseType="Resource"><m:Name>Rex</m:Name><m:Type>Pet</m:Type>
  <m:Area a:x="0.2" a:y="0.5" a:w="0.2" a:h="0.4"/></r:li>
 <r:li r:parseType="Resource"><m:Name>Jose\u0301</m:Name><m:Type>Face</m:Type><m:Description>Aunt</m:Description>
  <m:Area a:x="0.5" a:y="0.5" a:w="0.2" a:h="0.4"/></r:li>
 <r:li><r:Description m:Type="Face"><m:Area a:x="0.8" a:y="0.5" a:w="0.2" a:h="0.4"/></r:Description></r:li>
 <r:li><r:Description m:Name="Nan" m:Type="Face"><m:Area a:x="nan" a:y="0.5" a:w="0.2" a:h="9"/></r:Description></r:li>
</r:Bag></m:RegionList></m:Regions></r:Description></r:RDF></x:xmpmeta>
<?xpacket end="w"?>""".encode()


def named(workspace):
    return {p.name: [face.box for face in people.faces_of(workspace, p.name)] for p in people.people(workspace)}


@pytest.fixture
def tagged(orl, tmp_path):
    """A photo of two people, with a sidecar that names the first."""
    (tmp_path / "photos").mkdir()
    path = tmp_path / "photos/two.png"
    side_by_side(orl, (2, 1), (5, 1)).save(path)
    write_regions(xmp.sidecar_of(path), Frame(1, (304, 192)), [Region("Zenobia", (44, 50, 84, 100))])
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_region_is_measured_on_the_stored_picture_and_comes_back_in_place(tmp_path, orientation):
    shown, box = Image.new("L", (200, 100)), (20, 10, 40, 30)
    shown.paste(255, (20, 10, 60, 40))
    stored = Image.open(stored_with_orientation(shown, orientation, tmp_path / "a.png"))
    write_regions(tmp_path / "a.xmp", Frame(orientation, shown.size), [Region("Ada", box)])
    packet = (tmp_path / "a.xmp").read_bytes()
    left, top, right, bottom = stored.getbbox()
    assert read_regions(packet, Frame(1, stored.size))[0].box == pytest.approx((left, top, right - left, bottom - top))
    assert read_regions(packet, Frame(orientation, shown.size))[0].box == pytest.approx(box)
    assert f'stDim:w="{stored.width}"'.encode() in packet


def test_names_stay_text(tmp_path):
    regions = [Region(name, (30 * place, 0, 20, 20)) for place, name in enumerate(NAMES)]
    write_regions(tmp_path / "a.xmp", FRAME, regions)
    assert [region.name for region in read_regions((tmp_path / "a.xmp").read_bytes(), FRAME)] == NAMES


def test_writing_keeps_whatever_else_a_sidecar_holds(tmp_path):
    sidecar = tmp_path / "a.xmp"
    sidecar.write_bytes(FOREIGN)
    assert [region.name for region in read_regions(FOREIGN, FRAME)] == ["Jos\u00e9"]
    regions = [Region("Ada", (82, 31, 38, 40)), Region("Bob", (140, 30, 40, 40)), Region("Cy", (20, 30, 40, 40))]
    assert write_regions(sidecar, FRAME, regions)
    text = sidecar.read_text("utf-8")
    assert [region.name for region in read_regions(text.encode(), FRAME)] == ["Ada", "Bob", "Cy"]
    for kept in ('xmp:Rating="4"', "<m:Name>Rex<", ">Aunt<", "<!-- a remark -->", "<?xpacket end", 'm:Name="Nan"'):
        assert kept in text
    assert len(minidom.parseString(text).getElementsByTagNameNS("*", "Regions")) == 1
    assert not write_regions(sidecar, FRAME, regions)


@pytest.mark.parametrize(
    "packet", [FOREIGN[:300], b"<a/>", b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', b"<a>" * 5000 + b"</a>" * 5000]
)
def test_a_sidecar_that_cannot_be_read_is_left_alone(tmp_path, packet):
    (tmp_path / "a.xmp").write_bytes(packet)
    with pytest.raises(XmpError):
        write_regions(tmp_path / "a.xmp", FRAME, [Region("Ada", (0, 0, 9, 9))])
    assert (tmp_path / "a.xmp").read_bytes() == packet


def test_lightrooms_sidecar_is_used_unless_two_pictures_could_own_it(tmp_path):
    for name in ("a.jpg", "a.xmp"):
        (tmp_path / name).touch()
    assert xmp.sidecar_of(tmp_path / "a.jpg").name == "a.xmp"
    (tmp_path / "a.PNG").touch()
    assert xmp.sidecar_of(tmp_path / "a.jpg").name == "a.jpg.xmp"


@pytest.mark.parametrize("suffix", ["jpg", "tiff"])
def test_names_go_out_of_one_library_and_into_another_on_a_turned_photo(workspace, orl, tmp_path, suffix):
    path = stored_with_orientation(side_by_side(orl, (2, 1), (5, 1)), 6, tmp_path / f"turned.{suffix}")
    original = path.read_bytes()
    scan(workspace, path)
    people.name_faces(workspace, [1], NAMES[0])
    people.name_faces(workspace, [2], NAMES[3])
    assert [sidecar.written for sidecar in write_sidecars(workspace)] == [True]
    assert b'stDim:w="192"' in xmp.sidecar_of(path).read_bytes()
    other = Workspace(tmp_path / "other", workspace.models)
    scan(other, path)
    assert named(other) == named(workspace)
    assert path.read_bytes() == original


def test_the_users_word_beats_a_sidecars(workspace, tagged):
    assert scan(workspace, tagged)[0].names == ("Zenobia",)
    people.reject_faces(workspace, [people.faces_of(workspace, "Zenobia")[0].id], "Zenobia")
    xmp.sidecar_of(tagged).write_bytes(xmp.sidecar_of(tagged).read_bytes() + b"\n")
    assert scan(workspace, tagged)[0].names == ()
    list(write_sidecars(workspace))
    assert b"Zenobia" not in xmp.sidecar_of(tagged).read_bytes()


def test_erasure_names_the_sidecars_and_they_bring_nobody_back(workspace, tagged, orl):
    scan(workspace, tagged.parent)
    assert people.name_holders(workspace, "Zenobia").files == [xmp.sidecar_of(tagged)]
    people.forget(workspace, "Zenobia")
    side_by_side(orl, (2, 2), (5, 2)).save(tagged.with_name("new.png"))
    shutil.copy(xmp.sidecar_of(tagged), tagged.with_name("new.png.xmp"))
    xmp.sidecar_of(tagged).write_bytes(xmp.sidecar_of(tagged).read_bytes() + b"\n")
    scan(workspace)
    assert people.people(workspace) == []
    assert query(workspace, "SELECT x > 150 FROM faces") == [(1,), (1,)]
    assert b"Zenobia" not in every_byte(workspace.library.folder)


def test_regions_name_nobody_once_the_photo_is_cropped_but_outlast_resizing(workspace, tagged):
    written, picture = xmp.sidecar_of(tagged).read_bytes(), Image.open(tagged).copy()
    # The second person now stands where the first was marked.
    picture.crop((140, 0, 400, 192)).save(tagged)
    (result,) = scan(workspace, tagged)
    assert (result.faces, result.names) == (1, ())
    assert "cropped or turned" in result.note
    people.name_faces(workspace, [1], "Bob")
    assert "cropped or turned" in next(write_sidecars(workspace)).error
    assert xmp.sidecar_of(tagged).read_bytes() == written
    picture.resize((401, 253)).save(tagged)
    assert scan(workspace, tagged)[0].names == ("Zenobia",)


def test_a_broken_sidecar_does_not_cost_the_photos_faces(workspace, tagged):
    xmp.sidecar_of(tagged).write_text("<broken")
    (result,) = scan(workspace, tagged)
    assert (result.faces, result.error) == (2, None)
    assert "XMP cannot be read" in result.note


@needs_shared
def test_other_programs_regions_land_on_the_faces(workspace):
    scan(workspace, SHARED / "data/formats/xmp-regions")
    found = named(workspace)
    assert {name: len(boxes) for name, boxes in found.items()} == {
        "Marie Curie": 4,
        "Pierre Curie": 4,
        "Æske Øllegård": 1,
    }
    assert all(overlap(box, (262, 146, 95, 139)) > 0.5 for box in found["Marie Curie"])
    assert query(workspace, "SELECT status, count(*) FROM faces GROUP BY 1") == [("enrolled", 8), ("tagged", 1)]
