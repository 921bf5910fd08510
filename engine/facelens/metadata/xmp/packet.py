"""The face regions and keywords of an XMP packet. Whatever else it holds is kept as it is."""

import html
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lxml import etree

from facelens.errors import FaceLensError, UsageError
from facelens.names import clean_name

MAX_REGIONS = 1000

Area = tuple[float, float, float, float]
"""A region's middle and size, as fractions of the picture."""
Element = Any

# These would make one person of every stranger.
_PLACEHOLDERS = ("Unknown", "Unconfirmed", "Ignored")
_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "acdsee-rs": "http://ns.acdsee.com/regions/",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
}
MWG = "mwg-rs:RegionList"
MICROSOFT = "MPRI:Regions"
ACDSEE = "acdsee-rs:RegionList"
# The lists of keywords that photo managers keep in step with their faces. Some hold paths, such as People/Ada.
_KEYWORD_LISTS = ("subject", "hierarchicalSubject", "TagsList", "LastKeywordXMP", "CatalogSets", "PersonInImage")

_EMPTY = '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{rdf}">\n</rdf:RDF></x:xmpmeta>'
_REGIONS = """<rdf:Description xmlns:rdf="{rdf}" xmlns:mwg-rs="{mwg-rs}" xmlns:stDim="{stDim}" rdf:about="">
 <mwg-rs:Regions rdf:parseType="Resource">
  <mwg-rs:AppliedToDimensions stDim:w="{0}" stDim:h="{1}" stDim:unit="pixel"/>
  <mwg-rs:RegionList/>
 </mwg-rs:Regions>
</rdf:Description>"""
_DATE = '<rdf:Description xmlns:rdf="{rdf}" xmlns:photoshop="{photoshop}" photoshop:DateCreated=""/>'
_VALUES = "//rdf:RDF//text() | //rdf:RDF//@*"
_BAG = '<rdf:Bag xmlns:rdf="{rdf}">\n</rdf:Bag>'
_ITEMS = {
    MWG: """<rdf:li xmlns:rdf="{rdf}" xmlns:mwg-rs="{mwg-rs}" xmlns:stArea="{stArea}">
 <rdf:Description mwg-rs:Name="" mwg-rs:Type="Face">
  <mwg-rs:Area stArea:x="" stArea:y="" stArea:w="" stArea:h="" stArea:unit="normalized"/>
 </rdf:Description>
</rdf:li>""",
    MICROSOFT: '<rdf:li xmlns:rdf="{rdf}" xmlns:MPReg="{MPReg}" MPReg:PersonDisplayName="" MPReg:Rectangle=""/>',
}


class XmpError(FaceLensError):
    """XMP cannot be read, and so is left as it is."""


@dataclass(frozen=True)
class Mark:
    """A face's region in one `schema`. One face may be marked in each."""

    schema: str
    name: str | None
    area: Area
    item: Element


class Packet:
    def __init__(self, data: bytes) -> None:
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        try:
            root = etree.fromstring(data.strip(b"\0 \t\r\n") or _EMPTY.format(**_NAMESPACES), parser)
        except (etree.LxmlError, ValueError) as error:
            raise XmpError(f"Its XMP cannot be read ({error}).") from error
        self._tree = root.getroottree()
        if self._tree.docinfo.doctype or not self._all("//rdf:RDF"):
            raise XmpError("Its XMP cannot be read (it is not plain RDF).")
        if len(self._all(f"//{MWG}/*/* | //{MICROSOFT}/*/* | //{ACDSEE}/*/*")) > 3 * MAX_REGIONS:
            raise XmpError(f"Its XMP marks more than the limit of {MAX_REGIONS:,} faces.")

    def to_bytes(self) -> bytes:
        return etree.tostring(self._tree, encoding="utf-8", xml_declaration=False) + b"\n"

    @property
    def orientation(self) -> int | None:
        stated = self._tree.xpath("normalize-space(//tiff:Orientation | //@tiff:Orientation)", namespaces=_NAMESPACES)
        return int(stated) if re.fullmatch("[1-8]", stated) else None

    @property
    def marked_size(self) -> tuple[float, float] | None:
        """The size of the picture on which the regions were marked."""
        for stated in self._all("//mwg-rs:AppliedToDimensions"):
            with suppress(ValueError):
                return float(_field(stated, "w")), float(_field(stated, "h"))
        return None

    def marks(self, schema: str) -> list[Mark]:
        marks = []
        for item in self._all(f"//{schema}/*/rdf:li"):
            with suppress(ValueError, UsageError):
                text = _field(item, "PersonDisplayName" if schema == MICROSOFT else "Name")
                name = clean_name(text) if text and text not in _PLACEHOLDERS else None
                area = _area(item, schema)
                if _field(item, "Type") in ("Face", "") and all(0 <= each <= 1 for each in area) and min(area[2:]) > 0:
                    marks.append(Mark(schema, name, area, item))
        return marks

    def add(self, schema: str, name: str, area: Area, size: tuple[int, int]) -> None:
        """`size` is the picture's, for a packet that has no regions yet."""
        if not self._all(f"//{schema}"):
            for listless in self._all("//mwg-rs:Regions"):
                listless.getparent().remove(listless)
            self._describe(_REGIONS, *size)
        if not self._all(f"//{schema}/*"):
            _append(self._all(f"//{schema}")[0], _BAG)
        mark = Mark(schema, None, area, _append(self._all(f"//{schema}/*")[0], _ITEMS[schema]))
        self.rename(mark, name)
        self.move(mark, area)

    def rename(self, mark: Mark, name: str) -> None:
        if mark.schema == MICROSOFT:
            _set_field(mark.item, "PersonDisplayName", name, beside="Rectangle")
        else:
            _set_field(mark.item, "Name", name, beside="Area" if mark.schema == MWG else "DLYArea")

    def move(self, mark: Mark, area: Area) -> None:
        x, y, width, height = area
        if mark.schema == MICROSOFT:
            rectangle = ", ".join(f"{value:.6f}" for value in (x - width / 2, y - height / 2, width, height))
            _set_field(mark.item, "Rectangle", rectangle)
        else:
            for key, value in zip("xywh", area, strict=True):
                _set_field(_area_element(mark.item), key, f"{value:.6f}")

    def remove(self, mark: Mark) -> None:
        mark.item.getparent().remove(mark.item)

    def remove_regions(self) -> None:
        for regions in self._all(f"//{MWG}/ancestor::mwg-rs:Regions | //{MICROSOFT} | //acdsee-rs:Regions"):
            regions.getparent().remove(regions)

    def replace_keyword(self, old: str, new: str | None) -> None:
        """Also in Microsoft's list of people who are in the photo but have no region."""
        for keywords in self._tree.iter(*(f"{{*}}{name}" for name in _KEYWORD_LISTS)):
            for item in keywords.findall("*/{*}li"):
                if found := re.fullmatch(rf"(.*[/|])?{re.escape(old)}", _tidy(item.text)):
                    text = new and (found[1] or "") + new
                    if text and all(other.text != text for other in item.getparent()):
                        item.text = text
                    else:
                        item.getparent().remove(item)
        for item in self._all(f"//{MICROSOFT}/*/rdf:li"):
            if _tidy(_field(item, "PersonDisplayName")) == old and not _field(item, "Rectangle"):
                if new:
                    _set_field(item, "PersonDisplayName", new)
                else:
                    item.getparent().remove(item)
        # ACDSee's categories are a tree of XML within one value.
        for holder in self._all("//rdf:RDF/*"):
            category = '<Category Assigned="1">{}</Category>'
            before, after = (category.format(html.escape(name, quote=False)) if name else "" for name in (old, new))
            if before in (categories := _field(holder, "categories")):
                _set_field(holder, "categories", categories.replace(before, after))

    def texts(self) -> set[str]:
        """Every value: captions, keywords and names among them."""
        return {str(text) for text in self._all(_VALUES) if text.strip()}

    def rewrite_texts(self, rewritten: Mapping[str, str]) -> None:
        for text in self._all(_VALUES):
            if text in rewritten and text.is_attribute:
                text.getparent().set(text.attrname, rewritten[text])
            elif text in rewritten and text.is_text:
                text.getparent().text = rewritten[text]

    def set_date(self, date: str) -> None:
        """When the photo was taken, in ISO 8601."""
        if not (stated := self._all("//*[photoshop:DateCreated or @photoshop:DateCreated]")):
            stated = [self._describe(_DATE)]
        _set_field(stated[0], "DateCreated", date)

    def _describe(self, template: str, *values: int) -> Element:
        """Add a description. All of a packet's must be about the same thing."""
        about = next(iter(self._all("//rdf:RDF/*/@rdf:about")), "")
        description = _append(self._all("//rdf:RDF")[0], template, *values)
        description.set(f"{{{_NAMESPACES['rdf']}}}about", about)
        return description

    def _all(self, path: str) -> list[Element]:
        return self._tree.xpath(path, namespaces=_NAMESPACES)


def _tidy(text: str | None) -> str:
    try:
        return clean_name(text or "")
    except UsageError:
        return ""


def _area(item: Element, schema: str) -> Area:
    if schema == MICROSOFT:
        left, top, width, height = map(float, _field(item, "Rectangle").split(","))
        return left + width / 2, top + height / 2, width, height
    x, y, width, height = (float(_field(_area_element(item), key)) for key in "xywh")
    return x, y, width, height


def _area_element(item: Element) -> Element:
    """The item itself, which has no coordinates, if there is none."""
    return next(item.iter("{*}Area", "{*}DLYArea"), item)


def _field_nodes(structure: Element, name: str) -> list[Element]:
    """A field is an attribute or an element, of the structure or of an rdf:Description inside it."""
    holders = "(. | rdf:Description)"
    return structure.xpath(f"({holders}/@* | {holders}/*)[local-name() = $name]", name=name, namespaces=_NAMESPACES)


def _field(structure: Element, name: str) -> str:
    node = next(iter(_field_nodes(structure, name)), "")
    return (node if isinstance(node, str) else node.text or "").strip()


def _set_field(structure: Element, name: str, value: str, beside: str = "") -> None:
    """A field that is missing goes `beside` another, in its namespace."""
    node = (_field_nodes(structure, name) or _field_nodes(structure, beside))[0]
    attribute = getattr(node, "attrname", None)
    tag = etree.QName(etree.QName(attribute or node).namespace, name)
    if attribute:
        node.getparent().set(tag, value)
    else:
        (node if node.tag == tag else etree.SubElement(node.getparent(), tag)).text = value


def _append(parent: Element, template: str, *values: int) -> Element:
    element = etree.fromstring(template.format(*values, **_NAMESPACES))
    element.tail = "\n"
    parent.append(element)
    return element
