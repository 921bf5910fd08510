"""After an erasure, neither the library nor any file that FaceLens wrote has the person's face or name."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date

import av
import pytest
from PIL import ImageOps

from facelens.errors import CannotSearch, LibraryError
from facelens.library.features import unpack_arrays
from facelens.metadata.xmp.regions import Frame
from facelens.methods.registry import MethodChoice
from facelens.vision.photos import decode_photo, read_photo
from facelens.workflows import people
from facelens.workflows.backup import backup, restore
from facelens.workflows.enroll import enroll
from facelens.workflows.erase import erase, forget, plan_erasure, resume_recognising, stop_recognising
from facelens.workflows.export import export_photos, write_sidecars
from facelens.workflows.find import find, locate_faces
from facelens.workflows.members import import_members, member_lists, put_members
from facelens.workflows.records import Member
from facelens.workflows.register import register, tick
from facelens.workflows.review import refresh_suggestions
from facelens.workflows.scan import scan
from facelens.workflows.train import saved_models, train
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED, needs_shared
from tests.support.library import copy_photos, counts, every_byte, query, side_by_side
from tests.support.people_folders import people_folder
from tests.support.xmp import described, names_in, with_names

NAME = "Zenobia Quill"
CAPTION = f"""<dc:title>Bob visits {NAME}’s garden</dc:title>
<dc:subject><rdf:Bag><rdf:li>{NAME}</rdf:li></rdf:Bag></dc:subject>"""
DAY = date(2026, 3, 2)


def stored_values(workspace):
    with closing(sqlite3.connect(workspace.library.path)) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            yield from (value for row in db.execute(f"SELECT * FROM {table}") for value in row)


def stored_faces(workspace):
    """The features of every face in any cell of any table: kept as such, or found in a picture."""
    method = workspace.index.default_method()
    for value in (each for each in stored_values(workspace) if isinstance(each, bytes)):
        if value.startswith(b"\xff\xd8\xff"):
            yield from method.describe(workspace.models.detector.find(decode_photo(value, None)))
        elif value[8:10] == b'{"' and "vector" in (arrays := unpack_arrays(value)):
            yield arrays


def matches(workspace, photo):
    """How many of the library's faces are the person in `photo`."""
    method = workspace.index.default_method()
    scorer = method.scorer
    wanted = scorer.templates(method.describe(workspace.models.detector.find(read_photo(photo))[:1]))
    faces = list(stored_faces(workspace))
    scores = scorer(wanted, scorer.templates(faces)) if faces else []
    return sum(score >= scorer.impostors.threshold(1, workspace.risk) for row in scores for score in row)


@pytest.fixture
def home(workspace, orl, tmp_path):
    """ORL's second person in a collage, in a mirror and beside Bob, with her name in captions, regions and a list."""
    (folder := tmp_path / "photos").mkdir()
    side_by_side(orl, (2, 4), (2, 5), (2, 6)).save(folder / "collage.png")
    mirror = side_by_side(orl, (2, 7), (2, 7))
    mirror.paste(ImageOps.mirror(mirror.crop((172, 40, 264, 152))), (172, 40))
    mirror.save(folder / "mirror.png")
    side_by_side(orl, (2, 8), (5, 2)).save(folder / "both.jpg", quality=95, xmp=described(CAPTION))
    side_by_side(orl, (5, 3)).save(folder / "bob.jpg", quality=95, xmp=described(CAPTION))
    enroll(workspace, copy_photos(orl, tmp_path / NAME, [2], [1, 2, 3]), NAME)
    enroll(workspace, copy_photos(orl, tmp_path / "Bob", [5], [1]), "Bob")
    scan(workspace, folder)
    refresh_suggestions(workspace)
    suggested = query(workspace, "SELECT face_id, name FROM suggestions JOIN people ON id = person_id WHERE sure")
    people.name_each(workspace, {"Bob": [face for face, name in suggested if name == "Bob"]})
    put_members(workspace, "Choir", [Member(NAME), Member("Bob")])
    tick(workspace, NAME, DAY, True)
    assert all(each.written for each in write_sidecars(workspace))
    assert matches(workspace, orl / "s2/9.pgm") >= 9
    return folder


def written_files(tmp_path):
    return b"".join(path.read_bytes() for path in tmp_path.rglob("*.xmp")) + every_byte(tmp_path / "library")


@pytest.mark.parametrize("then", ["nothing", "scan and xmp", "restore", "damage and restore"])
def test_nothing_of_the_person_is_left_or_comes_back(workspace, home, orl, tmp_path, then):
    backup(workspace, tmp_path / "before.facelens")
    (killed := home / ".0123456789ab.part.xmp").write_text(NAME)
    originals = {path: path.read_bytes() for path in home.glob("*g")}
    result = erase(workspace, plan_erasure(workspace, NAME))
    assert (result.faces, result.unnamed, killed.exists()) == (3, 6, False)
    assert sorted(path.name for path in result.holders.files) == ["bob.jpg", "both.jpg"]
    if then == "damage and restore":
        workspace.library.path.write_bytes(b"")
    if then.endswith("restore"):
        assert restore(workspace, tmp_path / "before.facelens") == [NAME]
    if then != "nothing":
        for sidecar in home.glob("*.xmp"):
            sidecar.unlink()
        scan(workspace)
        assert sum(each.written for each in write_sidecars(workspace)) == 2

    assert matches(workspace, orl / "s2/9.pgm") == 0
    assert not [word for word in (b"zenobia", b"quill") if word in written_files(tmp_path).lower()]
    assert "Bob visits …’s garden" in (home / "bob.jpg.xmp").read_text("utf-8")
    assert (counts(workspace), names_in((home / "both.jpg.xmp").read_bytes())) == ({"Bob": 3}, ["Bob"])
    assert originals == {path: path.read_bytes() for path in originals}


def test_a_copy_with_names_has_no_erased_one(workspace, home, tmp_path):
    forget(workspace, NAME)
    copies = export_photos(workspace, [each.id for each in find(workspace, "Bob")], tmp_path / "out", with_names=True)
    assert not [copy.error for copy in copies if copy.error]
    assert b"Zenobia" not in every_byte(tmp_path / "out")


def sidecar_after_erasing(workspace, orl, folder, name, properties):
    """That of a photo of Bob, whose own XMP has the `properties`."""
    side_by_side(orl, (5, 3)).save(folder / "bob.jpg", quality=95, xmp=described(properties))
    enroll(workspace, folder / "bob.jpg", "Bob")
    put_members(workspace, "Choir", [Member(name)])
    forget(workspace, name)
    assert [each.written for each in write_sidecars(workspace)] == [True]
    return (folder / "bob.jpg.xmp").read_text("utf-8")


@pytest.mark.parametrize("name", ["Maria de la Cruz Zenobia", "Zenobia Kim (Blue)", "Zenobia Quill Jr.", "Zenobia 2"])
def test_a_name_of_any_shape_stays_out_of_a_new_sidecar(workspace, orl, tmp_path, name):
    sidecar = sidecar_after_erasing(workspace, orl, tmp_path, name, CAPTION.replace(NAME, name))
    assert "Zenobia" not in sidecar and "Bob visits …" in sidecar


@pytest.mark.parametrize("name", ["Will", "4"])
def test_a_value_that_is_spelt_like_an_erased_name_changes_nothing(workspace, orl, tmp_path, name):
    properties = "<dc:title>We will go, at last!</dc:title><xmp:Rating>4</xmp:Rating>"
    assert properties in sidecar_after_erasing(workspace, orl, tmp_path, name, properties)


@pytest.mark.parametrize("longer", ["Sam Kim (Blue)", "Mary Sam Kim"])
def test_somebody_whose_name_holds_the_erased_one_keeps_theirs(workspace, orl, tmp_path, longer):
    (folder := tmp_path / "photos").mkdir()
    picture = side_by_side(orl, (5, 3))
    caption = described(f"<dc:title>{longer} waits for Sam Kim</dc:title>")
    xmp = with_names(caption, {longer: (45, 55, 82, 95)}, Frame(1, picture.size))
    picture.save(folder / "a.jpg", quality=95, xmp=xmp)
    scan(workspace, folder)
    put_members(workspace, "Choir", [Member("Sam Kim")])
    tick(workspace, longer, DAY, True, note=f"{longer} came with Sam Kim")
    list(write_sidecars(workspace))
    forget(workspace, "Sam Kim")
    scan(workspace)
    assert counts(workspace) == {longer: 1}
    assert f"{longer} waits for …" in (folder / "a.jpg.xmp").read_text("utf-8")
    assert query(workspace, "SELECT note FROM marks") == [(f"{longer} came with …",)]


def test_other_programs_files_are_listed_and_not_changed(workspace, orl, tmp_path):
    photo = copy_photos(orl, tmp_path / "photos", [2], [1]) / "s2-1.pgm"
    enroll(workspace, photo, NAME)
    (sidecar := photo.with_suffix(".xmp")).write_bytes(with_names(b"", {NAME: (10, 10, 150, 80)}))
    (ini := photo.with_name(".picasa.ini")).write_text(f"[Contacts2]\n1a={NAME};;\n")
    before = every_byte(photo.parent)
    assert erase(workspace, plan_erasure(workspace, NAME)).holders.files == [sidecar, ini]
    assert every_byte(photo.parent) == before


def test_a_face_that_the_user_spares_stays(workspace, home):
    plan = plan_erasure(workspace, NAME)
    erase(workspace, plan.sparing([plan.unnamed[-1]]))
    assert [place.face for place in locate_faces(workspace, plan.unnamed)] == plan.unnamed[-1:]


def test_without_the_models_nothing_is_erased_unless_the_user_insists(workspace, home, tmp_path):
    (tmp_path / "no models").mkdir()
    bare = Workspace(workspace.library.folder, tmp_path / "no models")
    with pytest.raises(CannotSearch, match="missing"):
        forget(bare, NAME)
    assert NAME in counts(workspace)
    assert forget(bare, NAME, search=False) == 3


def test_a_model_that_met_them_in_pretraining_goes(workspace, orl, tmp_path):
    for person, name in ((2, NAME), (7, "Dan")):
        enroll(workspace, orl / f"s{person}/1.pgm", name)
    quick = MethodChoice("pca-scg", settings={"iterations": 5, "rehearsals": 0})
    train(workspace, quick, people_folder(orl, tmp_path / "people", (5, 6), (4, 5)))
    pretraining = people_folder(orl, tmp_path / "pretraining", (2, 9), (4, 5))
    # As the last release stored it: with the folder among its settings, and no samples.
    with workspace.library.write() as db:
        db.execute("DELETE FROM model_samples")
        db.execute("UPDATE models SET recipe = json_set(recipe, '$.settings.pretrain', ?)", (str(pretraining),))
    assert [plan_erasure(workspace, name).methods for name in ("Dan", NAME)] == [[], ["pca-scg"]]
    forget(workspace, NAME)
    assert not saved_models(workspace)


@pytest.mark.parametrize("folder_name", [NAME, "Pupil 7"])
def test_importing_their_photos_again_is_held(workspace, home, tmp_path, folder_name):
    forget(workspace, NAME)
    shutil.copytree(tmp_path / NAME, tmp_path / "class" / folder_name, ignore=shutil.ignore_patterns("*.xmp"))
    imported = import_members(workspace, "Choir", tmp_path / "class")
    assert "erased" in str([*imported.problems, *imported.questions])
    assert all(each.held for each in enroll(workspace, tmp_path / "class"))
    assert not counts(workspace).get(folder_name)


def test_a_restore_knows_them_by_their_faces_and_brings_them_back_on_request(workspace, home, tmp_path):
    backup(workspace, file := tmp_path / "before.facelens")
    people.rename(workspace, NAME, "Mrs Vole")
    forget(workspace, "Mrs Vole")
    assert (restore(workspace, file), counts(workspace)) == ([NAME], {"Bob": 3})
    assert (restore(workspace, file, with_erased=True), counts(workspace)) == ([], {"Bob": 3, NAME: 3})


def test_a_restore_spares_someone_who_once_had_the_erased_name(workspace, home, tmp_path):
    backup(workspace, file := tmp_path / "before.facelens")
    people.rename(workspace, "Bob", "Robert")
    people.rename(workspace, NAME, "Bob")
    forget(workspace, "Bob")
    assert (restore(workspace, file), counts(workspace)) == ([NAME], {"Bob": 3})


def test_a_lost_library_is_restored_with_someone_who_was_enrolled_again(workspace, home, tmp_path):
    forget(workspace, NAME)
    assert all(each.added for each in enroll(workspace, tmp_path / NAME, NAME, sure=True))
    backup(workspace, file := tmp_path / "after.facelens")
    workspace.library.path.unlink()
    assert (restore(workspace, file), counts(workspace)) == ([], {"Bob": 3, NAME: 3})


def test_a_damaged_library_is_restored_without_the_faces_of_someone_who_is_not_recognised(workspace, home, tmp_path):
    backup(workspace, file := tmp_path / "before.facelens")
    stop_recognising(workspace, NAME)
    workspace.library.path.write_bytes(b"")
    assert (restore(workspace, file), counts(workspace)) == ([NAME], {"Bob": 3, NAME: 0})


def test_someone_who_is_not_recognised_stays_in_the_register(workspace, home, orl, tmp_path):
    backup(workspace, file := tmp_path / "before.facelens")
    before = register(workspace, DAY, DAY, "Choir")
    assert stop_recognising(workspace, NAME) == 3
    for _ in ("now", "after a restore"):
        assert matches(workspace, orl / "s2/9.pgm") == 0
        assert [member.name for member in member_lists(workspace)["Choir"]] == ["Bob", NAME]
        assert str(register(workspace, DAY, DAY, "Choir")).count("PRESENT") == str(before).count("PRESENT") > 0
        assert "not to be recognised" in enroll(workspace, orl / "s2/10.pgm", NAME)[0].error
        with pytest.raises(LibraryError, match="not to be recognised"):
            people.merge(workspace, "Bob", NAME)
        assert restore(workspace, file) == [NAME]
    resume_recognising(workspace, NAME)
    assert enroll(workspace, orl / "s2/10.pgm", NAME)[0].added


@needs_shared
def test_a_video_keeps_no_track_of_them_even_when_it_is_retagged(workspace, tmp_path):
    folder = SHARED / "data/video/hamilton"
    clip = shutil.copy(folder / "short_hamilton_clip.mp4", tmp_path)
    enroll(workspace, folder / "enrol")
    scan(workspace, clip)
    portrait = folder / "enrol/lin-manuel-miranda/lin-manuel-miranda.png"
    assert matches(workspace, portrait) > 2
    forget(workspace, "lin-manuel-miranda")
    with av.open(clip) as source, av.open(tmp_path / "retagged.mp4", "w") as retagged:
        retagged.metadata["title"] = "Five stars"
        stream = retagged.add_stream_from_template(source.streams.video[0])
        for packet in (each for each in source.demux(video=0) if each.dts is not None):
            packet.stream = stream
            retagged.mux(packet)
    scan(workspace, [clip, tmp_path / "retagged.mp4"])
    assert matches(workspace, portrait) == 0


@needs_shared
def test_their_profiles_go_and_other_people_keep_their_faces(workspace):
    folders = sorted((SHARED / "data/london").glob("0*"))[:4]
    scan(workspace, folders)
    for folder in folders:
        enroll(workspace, folder / "neutral_front.jpg", folder.name)
    forget(workspace, folders[0].name)
    left = [photo.path.parent.name for photo in find(workspace)]
    assert [left.count(folder.name) for folder in folders] == [0, 10, 10, 10]
