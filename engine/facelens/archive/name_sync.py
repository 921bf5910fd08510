"""Keeping the library's names and those in files in step.

The library remembers what each file last called each face. So it knows which side has changed since: that side wins,
and where both have, the user is asked.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from facelens.library.answers import name_faces
from facelens.library.erased import ErasedName, erased_name
from facelens.library.faces import FaceRecord, Status, faces_in_photo, people_rejected_for
from facelens.library.file_names import FileName, file_name, file_names_of, put_file_name
from facelens.library.history import Edit
from facelens.library.people import all_names, near_names, respelt
from facelens.metadata.xmp.regions import Conflict, Region, pair_up
from facelens.names import name_key


def regions_by_face(db: Connection, regions: Sequence[Region], faces: Sequence[FaceRecord]) -> dict[int, Region]:
    """With the names as the library spells them."""
    pairs = pair_up([region.box for region in regions], [face.box for face in faces])
    found = {faces[face].id: regions[region] for region, face in pairs.items()}
    return {
        face: replace(region, names=tuple(dict.fromkeys(respelt(db, name) for name in region.names)))
        for face, region in found.items()
    }


def overruled_names(db: Connection, face: FaceRecord) -> set[str]:
    """The names in the face's files against which the library's word stands."""
    answered = {each.name for each in file_names_of(db, face.id) if each.answered and each.name}
    return (answered | _outdated_names(db, face)) - {face.current_name}


def read_names(
    edit: Edit,
    photo: int,
    path: Path,
    regions: Mapping[int, Region],
    complete: bool,
    only: Sequence[FaceRecord] | None = None,
) -> list[str]:
    """Take what is new in one file's regions, given by face, and return the names that were confirmed.

    If the regions are `complete`, a name that is not among them was taken off by another program.
    """
    db = edit.db
    faces = faces_in_photo(db, photo)
    news = {}
    for face in faces if only is None else only:
        before = file_name(db, face.id, path)
        if region := regions.get(face.id):
            if fresh := _fresh_names(db, face, path, region, before):
                news[face] = (fresh[0], _conflict(face, region, before, fresh) or _name_conflict(db, fresh[0]))
        elif complete and before and before.name:
            removed = before.name == face.current_name
            put_file_name(db, face.id, path, FileName(None, Conflict.REMOVED, False) if removed else None)

    bearers = Counter(news[face][0] if face in news else face.current_name for face in faces)
    confirmed = []
    for face, (name, conflict) in news.items():
        conflict = conflict or (Conflict.TWO_FACES if bearers[name] > 1 else None)
        put_file_name(db, face.id, path, FileName(name, conflict, False))
        if not conflict and face.status != Status.IGNORED:
            name_faces(edit, [face.id], name, new=True)
            confirmed.append(name)
    return confirmed


def note_written(db: Connection, path: Path, faces: Iterable[int], regions: Mapping[int, Region]) -> None:
    """The file now has these `regions`, and the library has had its say on `faces`."""
    for face in faces:
        put_file_name(db, face, path, FileName(regions[face].names[0], None, True) if face in regions else None)


def _outdated_names(db: Connection, face: FaceRecord) -> set[str]:
    """The names that the user has taken off this face, or has changed for its person."""
    people = [*people_rejected_for(db, face.id), *filter(None, [face.person])]
    return {name for person in people for name in all_names(db, person)} - {face.current_name}


def _fresh_names(db: Connection, face: FaceRecord, path: Path, region: Region, before: FileName | None) -> list[str]:
    """The region's names that are news to the library. If there are none, that is noted."""
    # A file that was moved or copied brings no news with it.
    known = {each.name: each for each in ([before] if before else file_names_of(db, face.id))}
    old = {name_key(name) for name in (face.current_name, *known, *_outdated_names(db, face)) if name}
    fresh = [name for name in region.names if name_key(name) not in old]
    if not fresh:
        name = next((name for name in region.names if name in known), region.names[0])
        put_file_name(db, face.id, path, known.get(name, FileName(name, None, True)))
    return fresh


def _conflict(face: FaceRecord, region: Region, before: FileName | None, fresh: Sequence[str]) -> Conflict | None:
    if len(fresh) > 1 or face.current_name in region.names:
        return Conflict.TWO_NAMES
    if not face.named:
        return region.conflict
    if region.shadowed or before is None or before.name != face.current_name:
        return Conflict.BOTH_CHANGED
    # A correction is bound to look like the person whose name it replaces.
    return None if region.conflict is Conflict.SOMEONE_ELSE else region.conflict


def _name_conflict(db: Connection, name: str) -> Conflict | None:
    near = near_names(db, name)
    if near and name not in near:
        return Conflict.NEAR_NAME
    return Conflict.ONCE_ERASED if erased_name(db, name) is ErasedName.FORMER else None
