"""Named face regions in XMP, as the Metadata Working Group defines them and digiKam and Lightroom write them.

A region is measured on the picture as it is stored, before the EXIF orientation turns it. Here, boxes are always in
pixels of the photo as a viewer shows it.
"""

import math
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.dom.minidom import Document, Element, Node, Text
from xml.parsers.expat import ExpatError

import numpy as np
from defusedxml import minidom
from PIL import ExifTags, Image

from facelens.errors import FaceLensError, UsageError
from facelens.files import atomic_path
from facelens.library.people import clean_name
from facelens.vision.faces import Box, overlap
from facelens.vision.photo_files import PICTURE_SUFFIXES

MAX_BYTES = 16 * 2**20
MAX_REGIONS = 1000
# Programs draw their boxes tighter or wider than ours.
_SAME_REGION = 0.25
# Resizing rounds a picture's sides, and a raw file's own differ by a few pixels from its JPEG's.
_SAME_SHAPE = 0.02

# These would make one person of every stranger.
_PLACEHOLDERS = ("Unknown", "Unconfirmed", "Ignored")
_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
}
_DECLARED = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in _NAMESPACES.items())
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}">\n</rdf:RDF></x:xmpmeta>'
_REGIONS = """<rdf:Description rdf:about="" {declared}>
 <mwg-rs:Regions rdf:parseType="Resource">
  <mwg-rs:AppliedToDimensions stDim:w="{0}" stDim:h="{1}" stDim:unit="pixel"/>
  <mwg-rs:RegionList><rdf:Bag>
  </rdf:Bag></mwg-rs:RegionList>
 </mwg-rs:Regions>
</rdf:Description>"""
_REGION = """<rdf:li {declared}>
   <rdf:Description mwg-rs:Name="" mwg-rs:Type="Face">
    <mwg-rs:Area stArea:x="{0:.6f}" stArea:y="{1:.6f}" stArea:w="{2:.6f}" stArea:h="{3:.6f}" stArea:unit="normalized"/>
   </rdf:Description>
  </rdf:li>"""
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


class XmpError(FaceLensError):
    """XMP cannot be read, and so is left as it is."""


@dataclass(frozen=True)
class Region:
    name: str
    box: Box


@dataclass(frozen=True)
class Frame:
    """How a photo is stored: its EXIF orientation, and its `size` as a viewer shows it."""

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

    def box(self, area: Sequence[float]) -> Box:
        """From a region's middle and size, as fractions."""
        turn = np.array(_TURNS[self.orientation])
        middle, size = turn @ (np.array(area[:2]) - 0.5) + 0.5, abs(turn) @ area[2:]
        low, high = np.clip([middle - size / 2, middle + size / 2], 0, 1) * self.size
        return (*low.tolist(), *(high - low).tolist())

    def area(self, box: Box) -> list[float]:
        back = np.array(_TURNS[self.orientation]).T
        low, high = np.clip(np.array([box[:2], np.add(box[:2], box[2:])]) / self.size, 0, 1)
        return [*(back @ ((low + high) / 2 - 0.5) + 0.5), *(abs(back) @ (high - low))]


def coincides(box: Box, others: Iterable[Box]) -> bool:
    """Whether `box` marks the same face as any of `others`."""
    return any(overlap(box, other) > _SAME_REGION for other in others)


def sidecar_of(photo: Path) -> Path:
    """digiKam's photo.jpg.xmp, unless there is only Lightroom's photo.xmp and no other picture could own that."""
    long, short = photo.with_name(f"{photo.name}.xmp"), photo.with_suffix(".xmp")
    if not os.path.lexists(short) or os.path.lexists(long):
        return long
    rivals = (photo.with_suffix(case) for suffix in PICTURE_SUFFIXES for case in (suffix, suffix.upper()))
    return long if any(rival.exists() and not rival.samefile(photo) for rival in rivals) else short


def embedded_xmp(image: Image.Image) -> bytes:
    packet = image.info.get("xmp") or b""
    return packet.encode() if isinstance(packet, str) else bytes(packet)


def read_sidecar(sidecar: Path) -> bytes:
    """Empty if there is none."""
    try:
        if not sidecar.is_file():
            return b""
        if sidecar.stat().st_size > MAX_BYTES:
            raise XmpError(f"{sidecar.name} is larger than the limit of {MAX_BYTES >> 20} MB.")
        return sidecar.read_bytes()
    except OSError as error:
        raise XmpError(f"{sidecar.name} cannot be read: {error.strerror}.") from error


def read_regions(packet: bytes, frame: Frame) -> list[Region]:
    """The faces that have a name."""
    if not packet.strip():
        return []
    found = [
        Region(name, box) for _, name, box in _face_items(_parse(packet), frame) if name and name not in _PLACEHOLDERS
    ]
    if len(found) > MAX_REGIONS:
        raise XmpError(f"Its XMP names more than the limit of {MAX_REGIONS:,} faces.")
    return found


def write_regions(sidecar: Path, frame: Frame, regions: Sequence[Region], wrong: Sequence[Region] = ()) -> bool:
    """Put `regions` in the sidecar, take out those that match `wrong`, and keep all else. False if nothing changed."""
    document = _parse(read_sidecar(sidecar).strip() or _EMPTY.encode())
    items, changed = list(_face_items(document, frame)), False
    for item, name, box in list(items):
        if coincides(box, (region.box for region in wrong if region.name == name)):
            _parent(item).removeChild(item)
            items.remove((item, name, box))
            changed = True
    for region in regions:
        nearest = max(items, key=lambda each: overlap(each[2], region.box), default=None)
        if nearest and coincides(region.box, [nearest[2]]):
            items.remove(nearest)
            if nearest[1] == region.name:
                continue
            item = nearest[0]
        else:
            item = _append(_region_list(document, frame), _REGION, *frame.area(region.box))
        _set_name(item, region.name)
        changed = True
    if changed:
        with atomic_path(sidecar) as scratch:
            scratch.write_bytes("\n".join(node.toxml() for node in document.childNodes).encode() + b"\n")
            if sidecar.exists():
                shutil.copymode(sidecar, scratch)
    return changed


def _parse(packet: bytes) -> Document:
    try:
        document = minidom.parseString(packet.strip(b"\0 \t\r\n"), forbid_dtd=True)
        _descendants(document, "rdf:RDF")[0]
    except (ExpatError, ValueError, LookupError, RecursionError) as error:
        raise XmpError(f"Its XMP cannot be read ({error}).") from error
    return document


def _face_items(document: Document, frame: Frame) -> Iterator[tuple[Element, str | None, Box]]:
    for region_list in _descendants(document, "mwg-rs:RegionList"):
        for item in (item for bag in _children(region_list) for item in _children(bag)):
            if not (areas := _descendants(item, "mwg-rs:Area")) or _field(item, "mwg-rs:Type") not in ("Face", None):
                continue
            try:
                area = [float(_field(areas[0], f"stArea:{key}") or "") for key in "xywh"]
                name = clean_name(text) if (text := _field(item, "mwg-rs:Name")) else None
            except (ValueError, UsageError):
                continue
            if all(0 <= value <= 1 for value in area) and min((box := frame.box(area))[2:]) > 0:
                _require_shape(_parent(region_list), frame)
                yield item, name, box


def _require_shape(regions: Element, frame: Frame) -> None:
    """Editors keep a photo's regions when they crop it, which moves them onto other people's faces."""
    for stated in _children(regions, "mwg-rs:AppliedToDimensions"):
        try:
            width, height = (float(_field(stated, f"stDim:{key}") or "") for key in "wh")
        except ValueError:
            continue
        if not frame.has_shape(width, height):
            raise XmpError("Its XMP marks the faces as they were before the photo was cropped or turned.")


def _field(structure: Element, name: str) -> str | None:
    text = _field_node(structure, name)
    return None if text is None else "".join(part.data for part in text.childNodes if isinstance(part, Text)).strip()


def _field_node(structure: Element, name: str) -> Node | None:
    """A field is an attribute or an element, of the structure or of an rdf:Description inside it."""
    for holder in (structure, *_children(structure, "rdf:Description")):
        if node := holder.getAttributeNodeNS(*_qualified(name)) or next(iter(_children(holder, name)), None):
            return node
    return None


def _set_name(item: Element, name: str) -> None:
    document, node = item.ownerDocument, _field_node(item, "mwg-rs:Name")
    assert document is not None
    if node is None:
        area = _descendants(item, "mwg-rs:Area")[0]
        node = _parent(area).appendChild(document.createElementNS(area.namespaceURI, area.tagName[:-4] + "Name"))
    if isinstance(node, Element):
        node.childNodes[:] = []
        node.appendChild(document.createTextNode(name))
    else:
        node.nodeValue = name


def _region_list(document: Document, frame: Frame) -> Element:
    """The bag that holds the regions, made if there is none."""
    if not _descendants(document, "mwg-rs:RegionList"):
        for listless in _descendants(document, "mwg-rs:Regions"):
            _parent(listless).removeChild(listless)
        descriptions = _children(root := _descendants(document, "rdf:RDF")[0])
        added = _append(root, _REGIONS, *frame.stored_size)
        # All of a packet's descriptions must be about the same thing.
        added.setAttribute(
            "rdf:about", descriptions[0].getAttributeNS(*_qualified("rdf:about")) if descriptions else ""
        )
    region_list = _descendants(document, "mwg-rs:RegionList")[0]
    return next(iter(_children(region_list)), None) or _append(region_list, "<rdf:Bag {declared}/>")


def _append(parent: Element, template: str, *values: float) -> Element:
    document = parent.ownerDocument
    assert document is not None
    made = minidom.parseString(template.format(*values, declared=_DECLARED)).documentElement
    element = parent.appendChild(document.importNode(made, True))
    parent.appendChild(document.createTextNode("\n"))
    return element


def _qualified(name: str) -> tuple[str, str]:
    prefix, local = name.split(":")
    return _NAMESPACES[prefix], local


def _descendants(node: Document | Element, name: str) -> Sequence[Element]:
    return node.getElementsByTagNameNS(*_qualified(name))


def _children(node: Element, name: str | None = None) -> list[Element]:
    elements = (child for child in node.childNodes if isinstance(child, Element))
    return [child for child in elements if name is None or (child.namespaceURI, child.localName) == _qualified(name)]


def _parent(node: Element) -> Element:
    assert isinstance(node.parentNode, Element)
    return node.parentNode
