"""What the user says about faces. Each of these can be undone."""

import json
from collections.abc import Sequence

from facelens.library.faces import SMALLEST_ENROLLED, Status
from facelens.library.history import Edit
from facelens.library.people import NAMED, drop_if_empty, ensure_person

_CHOSEN = "IN (SELECT value FROM json_each(?))"


def name_faces(edit: Edit, faces: Sequence[int], name: str) -> None:
    rows = edit.db.execute(
        f"SELECT id, person_id, confidence > 0 AND max(width, height) >= ? FROM faces WHERE id {_CHOSEN}",
        (SMALLEST_ENROLLED, json.dumps(faces)),
    ).fetchall()
    if not rows:
        return
    person = ensure_person(edit, name)
    edit.set("faces.checked", 0, [face for face, owner, _ in rows if owner != person])
    edit.set("faces.person_id", person, faces)
    edit.set("faces.status", Status.ENROLLED, [face for face, _, clear in rows if clear])
    edit.set("faces.status", Status.TAGGED, [face for face, _, clear in rows if not clear])
    answer_xmp_names(edit, faces)
    if owners := {owner for _, owner, _ in rows} - {None, person}:
        drop_if_empty(edit, owners, person)


def reject_faces(edit: Edit, faces: Sequence[int], person: int) -> None:
    """The faces are not `person`'s, and will not be suggested as theirs. Those that bore the name become unnamed."""
    added = edit.db.execute(
        f"INSERT INTO rejections (face_id) SELECT id FROM faces WHERE id {_CHOSEN} RETURNING id", (json.dumps(faces),)
    ).fetchall()
    edit.set("rejections.person_id", person, [row for (row,) in added])
    _unname(edit, _among(edit, faces, f"person_id = {person:d} AND {NAMED}"))


def ignore_faces(edit: Edit, faces: Sequence[int]) -> None:
    """A named face keeps its link to the person, so that erasing them still reaches it."""
    edit.set("faces.status", Status.IGNORED, _among(edit, faces, "status != 'blank'"))


def unignore_faces(edit: Edit, faces: Sequence[int]) -> None:
    _unname(edit, _among(edit, faces, "status = 'ignored'"))


def ungroup_faces(edit: Edit, faces: Sequence[int]) -> None:
    edit.set("faces.alone", 1, faces)


def vouch_for_faces(edit: Edit, faces: Sequence[int]) -> None:
    edit.set("faces.checked", 1, faces)


def answer_xmp_names(edit: Edit, faces: Sequence[int], name: str | None = None) -> None:
    """The library's word on the faces now stands against what their XMP says, or only against `name`."""
    query = f"SELECT id FROM xmp_names WHERE face_id {_CHOSEN} AND (?2 IS NULL OR name = ?2)"
    edit.set("xmp_names.answered", 1, [row for (row,) in edit.db.execute(query, (json.dumps(faces), name))])


def _unname(edit: Edit, faces: Sequence[int]) -> None:
    edit.set("faces.status", Status.UNNAMED, faces)
    edit.set("faces.person_id", None, faces)


def _among(edit: Edit, faces: Sequence[int], condition: str) -> list[int]:
    rows = edit.db.execute(f"SELECT id FROM faces WHERE id {_CHOSEN} AND {condition}", (json.dumps(faces),))
    return [face for (face,) in rows]
