"""XMP as FaceLens and other programs write it."""

from facelens.metadata.xmp.packet import MWG, Packet
from facelens.metadata.xmp.regions import Frame
from facelens.metadata.xmp.writing import FaceToWrite, write_names
from facelens.vision.faces import detection_from_box

FRAME = Frame(1, (200, 100))
FOREIGN = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<r:Description r:about="uuid:1" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
 xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:a="http://ns.adobe.com/xmp/sType/Area#">
<!-- a remark -->
<m:Regions r:parseType="Resource"><m:RegionList><r:Bag>
 <r:li r:parseType="Resource"><m:Name>Rex</m:Name><m:Type>Pet</m:Type>
  <m:Area a:x="0.2" a:y="0.5" a:w="0.2" a:h="0.4"/></r:li>
 <r:li r:parseType="Resource"><m:Name>Jose\u0301</m:Name><m:Type>Face</m:Type><m:Description>Aunt</m:Description>
  <m:Area a:x="0.5" a:y="0.5" a:w="0.2" a:h="0.4"/></r:li>
 <r:li><r:Description m:Type="Face"><m:Area a:x="0.8" a:y="0.5" a:w="0.2" a:h="0.4"/></r:Description></r:li>
 <r:li><r:Description m:Name="Nan" m:Type="Face"><m:Area a:x="nan" a:y="0.5" a:w="0.2" a:h="9"/></r:Description></r:li>
</r:Bag></m:RegionList></m:Regions></r:Description></r:RDF></x:xmpmeta>
<?xpacket end="w"?>""".encode()


def with_names(data, boxes, frame=FRAME):
    """The packet `data`, with a region for each name of `boxes`."""
    packet = Packet(data)
    write_names(packet, frame, [FaceToWrite(detection_from_box(box), name, set()) for name, box in boxes.items()], [])
    return packet.to_bytes()


def names_in(data, schema=MWG):
    return [mark.name for mark in Packet(data).marks(schema) if mark.name]


def described(properties="", **attributes):
    """A packet with these properties, as XML, and attributes such as tiff_Orientation."""
    stated = " ".join(f'{name.replace("_", ":")}="{value}"' for name, value in attributes.items())
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
 xmlns:tiff="http://ns.adobe.com/tiff/1.0/" xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
 xmlns:digiKam="http://www.digikam.org/ns/1.0/" xmlns:MP="http://ns.microsoft.com/photo/1.2/"
 xmlns:MPRI="http://ns.microsoft.com/photo/1.2/t/RegionInfo#" xmlns:MPReg="http://ns.microsoft.com/photo/1.2/t/Region#"
 {stated}>{properties}</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()
