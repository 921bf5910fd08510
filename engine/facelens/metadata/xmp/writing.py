"""Putting the library's names into a packet."""

from collections.abc import Sequence
from typing import NamedTuple

from facelens.metadata.xmp.packet import MICROSOFT, MWG, Packet, XmpError
from facelens.metadata.xmp.regions import SCHEMAS, Frame, PhotoXmp, fits, frames_of, pair_up
from facelens.names import name_key
from facelens.vision.faces import Detection


class FaceToWrite(NamedTuple):
    """A face's region gets its `name`, and loses any of the `overruled` names."""

    place: Detection
    name: str | None
    overruled: set[str]


def starting_packet(xmp: PhotoXmp, faces: Sequence[Detection]) -> Packet:
    """The sidecar, or else a copy of the photo's own XMP, which programs stop showing once there is a sidecar."""
    if xmp.sidecar:
        return xmp.sidecar
    if xmp.problem:
        raise XmpError(xmp.problem)
    packet = Packet(xmp.embedded.to_bytes() if xmp.embedded else b"")
    try:
        frames_of(packet, MWG, xmp.frame, faces)
    except XmpError:
        packet.remove_regions()
    return packet


def write_names(packet: Packet, photo: Frame, faces: Sequence[FaceToWrite], untouched: Sequence[Detection]) -> None:
    """The regions of the photo's other faces, which are `untouched`, stay as they are."""
    places = [*(face.place for face in faces), *untouched]
    frames = {schema: frames_of(packet, schema, photo, places)[0] for schema in SCHEMAS}
    replaced: dict[str, str | None] = {}
    for schema, frame in frames.items():
        marks = packet.marks(schema)
        pairs = pair_up([place.box for place in places], [frame.box(mark.area) for mark in marks])
        for index, face in enumerate(faces):
            mark = marks[pairs[index]] if index in pairs else None
            name = face.name
            x, y, width, height = face.place.bounds(frame.size)
            area = frame.area((x, y, width, height))
            replaced |= {old: name for old in face.overruled if not replaced.get(old)}
            if mark and name:
                if mark.name != name:
                    packet.rename(mark, name)
                if not fits(frame.box(mark.area), face.place):
                    packet.move(mark, area)
            elif mark and name_key(mark.name or "") in map(name_key, face.overruled):
                packet.remove(mark)
            # digiKam reads Microsoft's regions first, so where there are any they must be complete.
            elif name and (schema == MWG or (schema == MICROSOFT and marks)):
                packet.add(schema, name, area, frame.stored_size)
    still_there = {mark.name for schema in SCHEMAS for mark in packet.marks(schema)}
    for old, new in replaced.items():
        if old not in still_there:
            packet.replace_keyword(old, new)
