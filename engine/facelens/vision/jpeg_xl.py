"""JPEG XL. Pillow's plug-in decodes a whole picture just to open it, and passes over most of its metadata."""

import io
import struct
from collections.abc import Iterator
from typing import IO

from PIL import Image, ImageFile

from facelens.vision.orientation import shown_size

_CODESTREAM = b"\xff\x0a"
_CONTAINER = b"\x00\x00\x00\x0cJXL \r\n\x87\n"
_MAX_METADATA_BYTES = 32 * 2**20
# The size and the orientation lie within so many bytes of the codestream.
_HEADER_BYTES = 16
# The width for a height, by the header's number for each common shape.
_SHAPES = {1: (1, 1), 2: (12, 10), 3: (4, 3), 4: (3, 2), 5: (16, 9), 6: (5, 4), 7: (2, 1)}


class JpegXlHeader(ImageFile.ImageFile):
    """The size as it is shown, and the EXIF and XMP. `decode_jpeg_xl` gives the pixels."""

    format = "JXL"

    def _open(self) -> None:
        assert self.fp
        start = b""
        for kind, content in _boxes(self.fp):
            if kind == b"Exif":
                self.info.setdefault("exif", content[4 + int.from_bytes(content[:4]) :])
            elif kind == b"xml ":
                self.info.setdefault("xmp", content)
            else:
                start += content
        if not start.startswith(_CODESTREAM):
            raise SyntaxError("No JPEG XL codestream")
        size, orientation = _size_and_orientation(start[len(_CODESTREAM) : _HEADER_BYTES])
        self._mode = "RGB"
        self._size = shown_size(size, orientation)
        # In this format only the codestream's orientation counts, whatever the EXIF says.
        self.info["original_orientation"] = orientation


def is_jpeg_xl(start: bytes) -> bool:
    return start.startswith((_CODESTREAM, _CONTAINER))


def decode_jpeg_xl(data: bytes) -> Image.Image:
    """Upright, unless it was made from a JPEG without loss: that comes back as the JPEG, with its own EXIF."""
    from pillow_jxl.JpegXLImagePlugin import JXLImageFile

    try:
        image = JXLImageFile(io.BytesIO(data))
    except RuntimeError as error:
        # Its own message tells the user to build libjxl.
        raise OSError("it is not valid JPEG XL") from error
    if not image.jpeg:
        image.info.pop("exif", None)
    return image


def _boxes(file: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """The metadata, unpacked, and the beginning of each piece of the codestream."""
    import brotli  # Most runs need not load it.

    if (start := file.read(_HEADER_BYTES)).startswith(_CODESTREAM):
        yield b"jxlc", start
        return
    end = file.seek(0, io.SEEK_END)
    place = len(_CONTAINER)
    while place + 8 <= end:
        file.seek(place)
        length, kind = struct.unpack(">I4s", file.read(8))
        if length == 1:
            length = int.from_bytes(file.read(8))
        place = min(place + length, end) if length >= 8 else end
        left = max(place - file.tell(), 0)
        if kind == b"jxlc":
            yield kind, file.read(min(left, _HEADER_BYTES))
        elif kind == b"jxlp":
            yield kind, file.read(min(left, 4 + _HEADER_BYTES))[4:]
        elif kind in (b"Exif", b"xml ") and left <= _MAX_METADATA_BYTES:
            yield kind, file.read(left)
        elif kind == b"brob" and 4 < left <= _MAX_METADATA_BYTES and (kind := file.read(4)) in (b"Exif", b"xml "):
            yield kind, brotli.Decompressor().process(file.read(left - 4), output_buffer_limit=_MAX_METADATA_BYTES)


def _size_and_orientation(header: bytes) -> tuple[tuple[int, int], int]:
    """From the SizeHeader and the start of the ImageMetadata of ISO/IEC 18181-1."""
    bits = int.from_bytes(header, "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (1 + take(5)) if in_eighths else 1 + take((9, 13, 18, 30)[take(2)])

    in_eighths = take(1)
    height = side()
    shape = _SHAPES.get(take(3))
    width = height * shape[0] // shape[1] if shape else side()
    all_default = take(1)
    has_orientation = not all_default and take(1)
    return (width, height), 1 + take(3) if has_orientation else 1
