"""Copies to share: who is blurred in them, and what they say."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facelens.errors import ModelError
from facelens.vision.photos import read_photo
from facelens.workflows import people
from facelens.workflows.export import export_photos, find_heads
from facelens.workflows.find import find, photos_at, set_date
from facelens.workflows.scan import scan
from facelens.workflows.workspace import Workspace
from tests.support.data import SHARED, needs_shared
from tests.support.library import query, side_by_side
from tests.support.xmp import described, names_in


@pytest.fixture
def family(workspace, orl, tmp_path):
    """Dad, Mum and a stranger, from the left."""
    (tmp_path / "photos").mkdir()
    path = tmp_path / "photos/three.jpg"
    side_by_side(orl, (2, 1), (5, 1), (7, 1)).save(path, quality=95, xmp=described("<dc:title>Secret</dc:title>"))
    scan(workspace, path)
    dad, mum, _ = (face for (face,) in query(workspace, "SELECT id FROM faces ORDER BY x"))
    people.name_each(workspace, {"Dad": [dad], "Mum": [mum]})
    set_date(workspace, photos_at(workspace, [path]), "1987-06")
    return path


def sharp_faces(original, copy):
    before, after = (read_photo(path).pixels.astype(int)[85:125] for path in (original, copy))
    return [bool(np.abs(after - before)[:, left : left + 40].mean() < 3) for left in (66, 198, 330)]


@pytest.mark.parametrize(("more", "expected"), [([], [True, False, False]), (["--sharp", "mum"], [True, True, False])])
def test_who_stays_sharp_is_chosen_apart_from_whose_photos_they_are(cli, family, tmp_path, more, expected):
    (line,) = cli("find", "Dad", "--export", tmp_path / "out", "--blur-others", *more, "--json").lines
    assert sharp_faces(family, Path(line["copy"])) == expected
    assert b"Secret" not in (tmp_path / "out/three.jpg").read_bytes()


@pytest.mark.parametrize(("only", "names"), [(None, ["Dad", "Mum"]), (["Dad"], ["Dad"])])
def test_a_copy_names_the_sharp_people_and_gives_the_date(workspace, family, tmp_path, only, names):
    photos = photos_at(workspace, [family])
    (copy,) = export_photos(workspace, photos, tmp_path / "out", only=only, with_names=True)
    with Image.open(copy.target) as image:
        assert sorted(names_in(image.info["xmp"])) == names
    other = Workspace(tmp_path / "other", workspace.models_folder)
    scan(other, copy.target)
    assert [str(photo.date) for photo in find(other, names)] == ["1987-06"]


def test_the_users_changes_are_what_is_written(workspace, family, tmp_path):
    (photo,) = photos_at(workspace, [family])
    blurring = find_heads(workspace, photo)
    stranger = next(index for index, head in enumerate(blurring.heads) if not head.guess and not head.person)
    (copy,) = export_photos(workspace, [photo], tmp_path / "out", only=["Dad"], blurrings=[blurring.toggled(stranger)])
    assert sharp_faces(family, copy.target) == [False, False, True]


def test_nothing_is_blurred_badly_for_want_of_models(workspace, family, tmp_path):
    (tmp_path / "no models").mkdir()
    with pytest.raises(ModelError):
        list(export_photos(Workspace(workspace.library.folder, tmp_path / "no models"), [1], tmp_path / "out", only=[]))


@needs_shared
def test_no_face_can_be_found_on_a_blurred_album_page(workspace, tmp_path):
    scan(workspace, SHARED / "cases/album-turns")
    copies = list(export_photos(workspace, [photo.id for photo in find(workspace)], tmp_path / "out", only=[]))
    faces = [face for copy in copies for face in workspace.models.detector.find(read_photo(copy.target))]
    assert (len(copies), [face for face in faces if face.reading.quality > 0.6]) == (4, [])
