"""Putting a packet's regions on a photo's faces, and telling when they do not belong there.

A region is measured on the picture as it was stored, before its orientation turns it. Here, boxes are always in pixels
of the photo as a viewer shows it.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from facelens.metadata.picasa import PicasaMarks, picasa_marks
from facelens.metadata.xmp.files import embedded_xmp, read_sidecar, sidecar_of
from facelens.metadata.xmp.packet import ACDSEE, MICROSOFT, MWG, Area, Packet, XmpError
from facelens.vision.faces import Box, Detection, overlap
from facelens.vision.raw import is_raw

SCHEMAS = (MWG, MICROSOFT, ACDSEE)

# Programs draw their boxes tighter or wider than ours, but round the same middle.
_SAME_REGION = 0.25
_OFF_CENTRE = 0.2
_SIZES = (0.62, 2.0)
# Resizing rounds a picture's sides, and a raw file's own differ by a few pixels from its JPEG's.
_SAME_SHAPE = 0.02
# For each EXIF orientation, what carries a stored offset from the picture's middle to the viewer's.
_TURNS = {
    1: ((1, 0), (0, 1)),
    2: ((-1, 0), (0, 1)),
    3: ((-1, 0), (0, -1)),
    4: ((1, 0), (0, -1)),
    5: ((0, 1), (1, 0)),
    6: ((0, -1), (1, 0)),
    7: ((0, -1), (-1, 0)),
    8: ((0, 1), (-1, 0)),
}


class Conflict(StrEnum):
    """Why a name from a file waits for the user."""

    MOVED = "moved"
    NO_FACE = "no face"
    TWO_NAMES = "two names"
    TWO_FACES = "two faces"
    SOMEONE_ELSE = "someone else"
    BOTH_CHANGED = "both changed"
    REMOVED = "removed"
    UNDONE = "undone"
    REPLACED = "replaced"
    NEAR_NAME = "near name"
    ONCE_ERASED = "once erased"

    @property
    def note(self) -> str:
        return _NOTES[self]


_NOTES = {
    Conflict.MOVED: "The photo seems to have been cropped or turned after its faces were marked.",
    Conflict.NO_FACE: "The region with this name does not fit a face.",
    Conflict.TWO_NAMES: "The photo’s XMP gives the face two names.",
    Conflict.TWO_FACES: "The photo has another face with this name.",
    Conflict.SOMEONE_ELSE: "The face looks like someone else in the library.",
    Conflict.BOTH_CHANGED: "The face has one name here and another in its XMP.",
    Conflict.REMOVED: "Another program took the name off this face.",
    Conflict.UNDONE: "The name is in the photo’s XMP, and reading it was undone.",
    Conflict.REPLACED: "The name was marked in another photo, which this one has replaced.",
    Conflict.NEAR_NAME: "The name differs only slightly from that of someone in the library.",
    Conflict.ONCE_ERASED: "Someone who was erased once had this name.",
}


@dataclass(frozen=True)
class Region:
    """`names` has several where a packet's schemas disagree. A sidecar `shadows` what is inside the photo."""

    names: tuple[str, ...]
    box: Box
    conflict: Conflict | None = None
    shadowed: bool = False


@dataclass(frozen=True)
class Frame:
    """How a picture was stored: its EXIF orientation, and its `size` as a viewer shows it."""

    orientation: int
    size: tuple[int, int]

    @classmethod
    def of(cls, image: Image.Image, size: tuple[int, int]) -> "Frame":
        # HEIF is turned as it is opened.
        orientation = image.info.get("original_orientation") or image.getexif().get(ExifTags.Base.Orientation)
        return cls(orientation if orientation in _TURNS else 1, size)

    @property
    def stored_size(self) -> tuple[int, int]:
        return self.size if self.orientation < 5 else self.size[::-1]

    def has_shape(self, width: float, height: float) -> bool:
        """Programs disagree on whether a turned photo's size is the stored one or the viewer's."""
        return any(math.isclose(width * h, height * w, rel_tol=_SAME_SHAPE) for w, h in (self.stored_size, self.size))

    def box(self, area: Area) -> Box:
        turn = np.array(_TURNS[self.orientation])
        middle = turn @ (np.array(area[:2]) - 0.5) + 0.5
        size = abs(turn) @ area[2:]
        low, high = np.clip([middle - size / 2, middle + size / 2], 0, 1) * self.size
        return (*low.tolist(), *(high - low).tolist())

    def area(self, box: Box) -> Area:
        back = np.array(_TURNS[self.orientation]).T
        low, high = np.clip(np.array([box[:2], np.add(box[:2], box[2:])]) / self.size, 0, 1)
        return (*(back @ ((low + high) / 2 - 0.5) + 0.5), *(abs(back) @ (high - low)))


@dataclass(frozen=True)
class PhotoXmp:
    """All of one file's XMP. A packet that cannot be used is None, and `problem` says why."""

    frame: Frame
    sidecar: Packet | None
    embedded: Packet | None
    problem: str | None = None
    picasa: PicasaMarks = field(default_factory=PicasaMarks)
    raw: bool = False

    @classmethod
    def read(cls, path: Path, image: Image.Image, size: tuple[int, int], sidecar: Path | None = None) -> "PhotoXmp":
        packets = list[Packet | None]()
        problem = None
        for read in (lambda: read_sidecar(sidecar or sidecar_of(path)), lambda: embedded_xmp(image)):
            try:
                packets.append(Packet(data) if (data := read()).strip() else None)
            except XmpError as error:
                packets.append(None)
                problem = problem or str(error)
        return cls(Frame.of(image, size), packets[0], packets[1], problem, picasa_marks(path), is_raw(path))

    def without_sidecar(self) -> "PhotoXmp":
        return replace(self, sidecar=None, problem=None)

    def regions(self, faces: Sequence[Detection]) -> tuple[list[Region], str | None]:
        """The sidecar's named regions, then those inside the photo that lie elsewhere; and why any were left out."""
        regions = list[Region]()
        problem = self.problem
        for packet in filter(None, (self.sidecar, self.embedded)):
            try:
                found = _named_regions(packet, self.frame, faces)
            except XmpError as error:
                problem = problem or str(error)
                continue
            shadowed = self.sidecar is not None and packet is self.embedded
            earlier = [region.box for region in regions]
            regions += [replace(new, shadowed=shadowed) for new in found if not coincides(new.box, earlier)]
        names = {name for region in regions for name in region.names}
        earlier = [region.box for region in regions]
        older = (new for new in self._picasa_regions(faces) if new.names[0] not in names)
        return regions + [new for new in older if not coincides(new.box, earlier)], problem

    def _picasa_regions(self, faces: Sequence[Detection]) -> list[Region]:
        """They are measured on the picture as it is stored, but on a RAW file's as it is shown."""
        frame = Frame(1, self.frame.size) if self.raw else self.frame
        boxes = [(name, frame.box(area)) for name, area in self.picasa.faces]
        fitting = [any(fits(box, face) for face in faces) for _, box in boxes]
        moved = len(boxes) > 1 and 2 * sum(fitting) <= len(boxes)
        return [
            Region(
                (name,), box, Conflict.MOVED if moved else None if fit else Conflict.NO_FACE, self.sidecar is not None
            )
            for (name, box), fit in zip(boxes, fitting, strict=True)
        ]


def coincides(box: Box, others: Iterable[Box]) -> bool:
    """Whether `box` marks the same face as any of `others`."""
    return any(overlap(box, other) > _SAME_REGION for other in others)


def pair_up(boxes: Sequence[Box], others: Sequence[Box]) -> dict[int, int]:
    """For each of `boxes` that coincides with one of `others`, its index. Each is used once, the closest first."""
    scores = [(overlap(box, other), one, two) for one, box in enumerate(boxes) for two, other in enumerate(others)]
    pairs: dict[int, int] = {}
    for _, one, two in sorted((score for score in scores if score[0] > _SAME_REGION), reverse=True):
        if one not in pairs and two not in pairs.values():
            pairs[one] = two
    return pairs


def fits(box: Box, face: Detection) -> bool:
    x, y, width, height = box
    size = math.sqrt(width * height / max(face.box[2] * face.box[3], 1e-9))
    return math.dist((x + width / 2, y + height / 2), face.centre) <= _OFF_CENTRE * face.side and (
        _SIZES[0] <= size <= _SIZES[1]
    )


def frames_of(packet: Packet, schema: str, photo: Frame, faces: Sequence[Detection]) -> list[Frame]:
    """The frame that a schema's regions are in, or several if the faces cannot tell.

    Where a packet states another orientation than the photo, either the pixels were turned since, and its regions are
    in the frame that it states; or it only asks for them to be shown turned, and the faces still lean that far.
    Microsoft's regions are also found in the viewer's frame.
    """
    stated = Frame(packet.orientation or photo.orientation, photo.size)
    turn = np.array(_TURNS[stated.orientation]) @ np.array(_TURNS[photo.orientation]).T
    lean = np.exp(1j * np.radians([face.angle for face in faces])).sum()
    leans = {photo: lean * complex(*turn[:, 0]) if np.linalg.det(turn) > 0 else lean, stated: lean}
    if schema == MICROSOFT:
        leans.setdefault(Frame(1, photo.size), lean)
    elif (size := packet.marked_size) and packet.marks(schema):
        leans = {frame: each for frame, each in leans.items() if frame.has_shape(*size)}
        if not leans:
            raise XmpError("Its XMP marks the faces as they were before the photo was cropped or turned.")
    if len(leans) == 1:
        return list(leans)
    marks = packet.marks(schema)
    standard = _placed(packet, MWG, photo, faces) if schema != MWG else []

    def evidence(frame: Frame) -> tuple[int, int, bool]:
        boxes = [(mark.name, frame.box(mark.area)) for mark in marks]
        agreeing = sum(coincides(box, (r.box for r in standard if name in r.names)) for name, box in boxes)
        fitting = sum(any(fits(box, face) for face in faces) for _, box in boxes)
        return fitting, agreeing, leans[frame].real > abs(leans[frame].imag)

    scores = {frame: evidence(frame) for frame in leans}
    best, *others = (frame for frame, score in scores.items() if score == max(scores.values()))
    return [best, *(f for f in others if any(overlap(f.box(mark.area), best.box(mark.area)) < 0.5 for mark in marks))]


def _named_regions(packet: Packet, photo: Frame, faces: Sequence[Detection]) -> list[Region]:
    regions: list[Region] = []
    for schema in SCHEMAS:
        found = _placed(packet, schema, photo, faces)
        known = {name for region in regions for name in region.names}
        twins = pair_up([region.box for region in found], [region.box for region in regions])
        for index, region in enumerate(found):
            if index in twins and region.names[0] not in (twin := regions[twins[index]]).names:
                regions[twins[index]] = replace(twin, names=twin.names + region.names)
            elif region.names[0] not in known:
                regions.append(region)
    return regions


def _placed(packet: Packet, schema: str, photo: Frame, faces: Sequence[Detection]) -> list[Region]:
    frame, *rivals = frames_of(packet, schema, photo, faces)
    regions = [Region((mark.name,), frame.box(mark.area)) for mark in packet.marks(schema) if mark.name]
    fitting = [any(fits(region.box, face) for face in faces) for region in regions]
    # Editors keep a photo's regions when they crop it. Those that then fit a face do so by chance.
    resized = packet.marked_size not in (frame.size, frame.stored_size)
    moved = bool(rivals) or (len(regions) > 1 and (not all(fitting) if resized else 2 * sum(fitting) <= len(regions)))
    conflicts = (Conflict.MOVED if moved else None if fit else Conflict.NO_FACE for fit in fitting)
    return [replace(region, conflict=conflict) for region, conflict in zip(regions, conflicts, strict=True)]
