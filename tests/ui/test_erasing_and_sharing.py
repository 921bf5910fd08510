"""The dialogs that erase, share and restore."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from facelens.vision.photos import read_photo
from facelens.workflows import people
from facelens.workflows.backup import backup
from facelens.workflows.enroll import enroll
from facelens.workflows.review import refresh_suggestions
from facelens.workflows.scan import scan
from tests.support.library import copy_photos, counts, query, side_by_side
from tests.support.xmp import names_in


def test_unnamed_faces_go_too_unless_they_are_clicked(start, workspace, orl, tmp_path):
    enroll(workspace, [orl / f"s2/{number}.pgm" for number in (1, 2, 3)], "Ada")
    scan(workspace, copy_photos(orl, tmp_path / "pile", [2], [4, 5, 6]))
    user = start()
    user.click_tile(user.tab.people.grid, 0)
    user.menu("Stop recognising…")
    grid = user.dialog.grid
    assert len(grid.selected) == 3
    user.click_tile(grid, 0)
    spared = grid.tiles[0].key
    user.click("Stop recognising")
    assert (counts(workspace), query(workspace, "SELECT id FROM faces")) == ({"Ada": 0}, [(spared,)])
    assert not people.people(workspace)[0].recognised


def test_a_click_in_the_preview_clears_a_face(start, workspace, orl, tmp_path):
    side_by_side(orl, (2, 1), (5, 1), (7, 1)).save(path := tmp_path / "three.png")
    scan(workspace, path)
    dad, mum, _ = (face for (face,) in query(workspace, "SELECT id FROM faces ORDER BY x"))
    people.name_each(workspace, {"Dad": [dad], "Mum": [mum]})
    user = start()
    user.search("Dad")
    user.click("Share")
    dialog = user.dialog
    dialog.blur.click()
    user.wait()
    assert {box.text(): box.isChecked() for box in dialog.boxes.values()} == {"Dad": True, "Mum": False}
    stranger = dialog.preview.transform().map(QPointF(350, 105)).toPoint()
    QTest.mouseClick(dialog.preview, Qt.MouseButton.LeftButton, pos=stranger)
    user.will_choose(tmp_path / "out")
    user.click("Copy to a folder…")
    before, after = (read_photo(each).pixels.astype(int)[85:125] for each in (path, tmp_path / "out/three.jpg"))
    changes = [np.abs(after - before)[:, left : left + 40].mean() for left in (66, 198, 330)]
    assert [change < 3 for change in changes] == [True, False, True]


def test_an_emptied_library_offers_the_backup(start, workspace, orl, tmp_path):
    enroll(workspace, orl / "s2/1.pgm", "Ada")
    backup(workspace, tmp_path / "safe.facelens")
    workspace.library.path.write_bytes(b"")
    user = start()
    user.will_choose(tmp_path / "safe.facelens")
    user.will_answer("Restore")
    user.click("Restore a backup…")
    assert counts(workspace) == {"Ada": 1}


def test_the_command_line_lists_spares_and_erases_again(cli, workspace, orl, tmp_path):
    enroll(workspace, [orl / f"s2/{number}.pgm" for number in (1, 2, 3)], "Ada")
    scan(workspace, copy_photos(orl, tmp_path / "pile", [2], [4, 5]))
    cli("backup", tmp_path / "safe")
    first, _ = cli("forget", "Ada", "--list", "--json").lines
    assert cli("forget", "Ada", "--keep", 99, "--yes").status == 2
    assert cli("forget", "Ada", "--keep", first["face"], "--yes", "--json").lines[0]["unnamed"] == 1
    assert "1 person was erased again: Ada." in cli("restore", tmp_path / "safe", "--yes").err
    assert query(workspace, "SELECT id FROM faces") == [(first["face"],)]


def test_xmp_says_how_many_automatic_names_it_left_out(cli, workspace, orl, tmp_path):
    enroll(workspace, copy_photos(orl, tmp_path / "named", [2], [1, 2, 3, 4, 5, 6]), "Ada")
    scan(workspace, copy_photos(orl, tmp_path / "pile", [2], [7]))
    refresh_suggestions(workspace)
    assert "Left out 1 automatic name." in cli("xmp").err
    assert not (sidecar := tmp_path / "pile/s2-7.pgm.xmp").exists()
    cli("xmp", "--confirm")
    assert names_in(sidecar.read_bytes()) == ["Ada"]
