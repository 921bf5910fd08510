from facelens.workflows import people
from tests.support.library import add_unnamed, copy_photos, counts, made_up_face


def test_a_script_can_scan_name_find_and_export(cli, orl, tmp_path, workspace):
    pile = copy_photos(orl, tmp_path / "pile", [3, 5], [1, 2])
    assert cli("scan").status == 2
    assert [(line["faces"], line["error"]) for line in cli("scan", pile, "--json").lines] == [(1, None)] * 4
    first, second = (group["faces"] for group in cli("groups", "--json").lines)
    assert first[0]["path"] == str(pile / "s3-1.pgm")
    assert cli("name", "../x", first[0]["face"], "--group", "--json").lines == [{"done": "Name 2 faces as ../x"}]
    cli("name", "=1+1", second[0]["face"])
    assert "suggested  =1+1" in cli("groups").out
    cli("confirm", "=1+1")
    assert counts(workspace) == {"../x": 2, "=1+1": 2}

    found = cli("find", "../x", "--export", tmp_path / "out", "--json").lines
    assert [line["copy"] for line in found] == [str(tmp_path / "out" / name) for name in ("s3-1.pgm", "s3-2.pgm")]
    assert cli("find", "../x", "--from", "2020-01-01", "--json").lines == []
    assert "Wrote 2 sidecars" in cli("xmp", "../x").out
    assert cli("forget", "../x").status == 2
    (erased,) = cli("forget", "../x", "--yes", "--json").lines
    assert (erased["faces"], erased["still_in"]) == (2, [])
    assert b"../x" not in (pile / "s3-1.pgm.xmp").read_bytes()
    assert "0 new faces and 0 names" in cli("scan").out


def test_edits_can_be_undone_and_mistakes_are_errors(cli, workspace):
    add_unnamed(workspace, [made_up_face()] * 4)
    cli("name", "Ada", 1, 2, 3)
    cli("name", "Bob", 4)
    cli("reject", "Ada", 1)
    cli("ignore", 2)
    assert [line["face"] for line in cli("faces", "Ada", "--json").lines] == [3]
    taken = cli("rename", "Bob", "Ada")
    assert (taken.status, "facelens merge" in taken.err) == (1, True)
    cli("merge", "Bob", "Ada")
    assert cli("undo").out == "Undone: Merge Bob into Ada.\n"
    assert cli("redo").status == 0
    for wrong in (["redo"], ["name", "Ada", 99], ["name", "Ada", 10**30], ["confirm", "Ada"], ["find", "Nobody"]):
        assert cli(*wrong).status == 1
    assert counts(workspace) == {"Ada": 2}


def test_restore_asks_before_it_replaces_work(cli, workspace, tmp_path):
    file = tmp_path / "saved.facelens"
    assert cli("backup", file).status == 1
    people.name_faces(workspace, add_unnamed(workspace, [made_up_face()]), "Ada")
    assert cli("backup", file, "--json").lines == [{"path": str(file), "bytes": file.stat().st_size}]
    cli("rename", "Ada", "Eve")
    assert [cli("restore", file).status, cli("restore", tmp_path / "missing", "--yes").status] == [2, 1]
    assert counts(workspace) == {"Eve": 1}
    assert [cli("restore", file, "--yes").status, cli("compact").status] == [0, 0]
    assert counts(workspace) == {"Ada": 1}
    workspace.library.path.unlink()
    assert cli("restore", file).status == 0
