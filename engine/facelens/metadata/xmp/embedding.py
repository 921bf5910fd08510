"""Putting XMP inside a copy of a JPEG, without touching its picture."""

_START = b"\xff\xd8"
_JFIF = 0xE0
_EXIF_OR_XMP = 0xE1
_LAST_APPLICATION_SEGMENT = 0xEF
_XMP_HEADER = b"http://ns.adobe.com/xap/1.0/\0"
_MOST_SEGMENT_BYTES = 0xFFFF
_WRAPPER = (b'<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?>\n', b'<?xpacket end="w"?>')


def jpeg_with_xmp(jpeg: bytes, packet: bytes) -> bytes | None:
    """With `packet` in place of its own XMP. None if the packet is too large for a segment."""
    if not packet.startswith(b"<?xpacket"):
        packet = packet.join(_WRAPPER)
    length = 2 + len(_XMP_HEADER) + len(packet)
    if length > _MOST_SEGMENT_BYTES:
        return None
    segments = []
    at = len(_START)
    while jpeg[at : at + 1] == b"\xff" and _JFIF <= int.from_bytes(jpeg[at + 1 : at + 2]) <= _LAST_APPLICATION_SEGMENT:
        end = at + 2 + int.from_bytes(jpeg[at + 2 : at + 4])
        if not jpeg.startswith(_XMP_HEADER, at + 4):
            segments.append(jpeg[at:end])
        at = end
    # Readers want JFIF and EXIF first.
    place = next((index for index, each in enumerate(segments) if each[1] > _EXIF_OR_XMP), len(segments))
    segments.insert(place, bytes([0xFF, _EXIF_OR_XMP]) + length.to_bytes(2) + _XMP_HEADER + packet)
    return b"".join([_START, *segments, jpeg[at:]])
