"""Putting the library's names into a packet."""

from collections.abc import Mapping, Sequence

from facelens.library.faces import FaceRecord
from facelens.library.xmp.packet import MICROSOFT, MWG, Packet, XmpError
from facelens.library.xmp.regions import SCHEMAS, Frame, PhotoXmp, fits, frames_of, pair_up


def starting_packet(xmp: PhotoXmp, faces: Sequence[FaceRecord]) -> Packet:
    """The sidecar, or else a copy of the photo's own XMP, which programs stop showing once there is a sidecar."""
    if xmp.sidecar:
        return xmp.sidecar
    if xmp.problem:
        raise XmpError(xmp.problem)
    packet = Packet(xmp.embedded.to_bytes() if xmp.embedded else b"")
    try:
        frames_of(packet, MWG, xmp.frame, [face.detection for face in faces])
    except XmpError:
        packet.remove_regions()
    return packet


def write_names(packet: Packet, photo: Frame, faces: Sequence[FaceRecord], overruled: Mapping[int, set[str]]) -> None:
    """`overruled` has the faces to write, each with the names that it must lose. Other faces' regions stay."""
    frames = {schema: frames_of(packet, schema, photo, [face.detection for face in faces])[0] for schema in SCHEMAS}
    replaced: dict[str, str | None] = {}
    for schema, frame in frames.items():
        marks = packet.marks(schema)
        pairs = pair_up([face.box for face in faces], [frame.box(mark.area) for mark in marks])
        for index, face in enumerate(faces):
            if face.id not in overruled:
                continue
            mark, name = marks[pairs[index]] if index in pairs else None, face.current_name
            x, y, width, height = face.detection.bounds(frame.size)
            area = frame.area((x, y, width, height))
            replaced |= {old: name for old in overruled[face.id] if not replaced.get(old)}
            if mark and name:
                if mark.name != name:
                    packet.rename(mark, name)
                if not fits(frame.box(mark.area), face.detection):
                    packet.move(mark, area)
            elif mark and mark.name in overruled[face.id]:
                packet.remove(mark)
            # digiKam reads Microsoft's regions first, so where there are any they must be complete.
            elif name and (schema == MWG or (schema == MICROSOFT and marks)):
                packet.add(schema, name, area, frame.stored_size)
    still_there = {mark.name for schema in SCHEMAS for mark in packet.marks(schema)}
    for old, new in replaced.items():
        if old not in still_there:
            packet.replace_keyword(old, new)
