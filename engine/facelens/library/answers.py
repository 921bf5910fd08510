"""What the user says about faces. Each of these can be undone."""

import json
from collections.abc import Sequence

from facelens.library.faces import CLEAR_ENOUGH, Status
from facelens.library.file_names import answer_file_names
from facelens.library.history import Edit
from facelens.library.people import NAMED, Who, drop_if_empty, ensure_person, require_recognised

_CHOSEN = "IN (SELECT value FROM json_each(?))"


def name_faces(edit: Edit, faces: Sequence[int], who: Who, new: bool = False) -> None:
    """`new` is as for `ensure_person`. Faces that do not exist make no person."""
    query = f"SELECT id, person_id FROM faces_with_answers WHERE id {_CHOSEN}"
    if not (owners := dict(edit.db.execute(query, (json.dumps(faces),)))):
        return
    person = ensure_person(edit, who, new)
    require_recognised(edit.db, person)
    _answer(edit, [face for face, owner in owners.items() if owner not in (None, person)], vouched=False)
    _answer(edit, [face for face, owner in owners.items() if owner != person], step=edit.step)
    _answer(edit, faces, CLEAR_ENOUGH, person_id=person, status=Status.ENROLLED)
    _answer(edit, faces, f"NOT ({CLEAR_ENOUGH})", person_id=person, status=Status.TAGGED)
    answer_file_names(edit, faces)
    if others := set(owners.values()) - {None, person}:
        drop_if_empty(edit, others, person)


def reject_faces(edit: Edit, faces: Sequence[int], person: int) -> None:
    """The faces are not `person`'s, and will not be suggested as theirs. Those that bore the name become unnamed."""
    edit.db.execute(
        f"""INSERT INTO rejections (face_id, person_id) SELECT id, ? FROM faces WHERE id {_CHOSEN}
        AND NOT EXISTS (SELECT 1 FROM rejections WHERE face_id = faces.id AND person_id = ?1)""",
        (person, json.dumps(faces)),
    )
    _unname(edit, faces, f"person_id = {person:d} AND {NAMED}")


def ignore_faces(edit: Edit, faces: Sequence[int]) -> None:
    _answer(edit, faces, "status != 'withdrawn'", status=Status.IGNORED)


def unignore_faces(edit: Edit, faces: Sequence[int]) -> None:
    _unname(edit, faces, "status = 'ignored'")


def ungroup_faces(edit: Edit, faces: Sequence[int]) -> None:
    _answer(edit, faces, "NOT alone AND status != 'withdrawn'", ungrouped=True)


def vouch_for_faces(edit: Edit, faces: Sequence[int]) -> None:
    _answer(edit, faces, NAMED, vouched=True)


def _unname(edit: Edit, faces: Sequence[int], condition: str) -> None:
    _answer(edit, faces, condition, person_id=None, status=Status.UNNAMED, vouched=False)


def _answer(edit: Edit, faces: Sequence[int], condition: str = "1", **values: object) -> None:
    """Set columns of `face_answers` for those of the faces that meet the SQL `condition`."""
    query = f"SELECT id, status FROM faces_with_answers WHERE id {_CHOSEN} AND {condition}"
    chosen = edit.db.execute(query, (json.dumps(faces),)).fetchall()
    edit.db.executemany("INSERT INTO face_answers (face_id, status) VALUES (?, ?) ON CONFLICT DO NOTHING", chosen)
    edit.db.execute(
        f"UPDATE face_answers SET {', '.join(f'{column} = ?' for column in values)} WHERE face_id {_CHOSEN}",
        (*values.values(), json.dumps([face for face, _ in chosen])),
    )
