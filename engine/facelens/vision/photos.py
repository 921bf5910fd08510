"""The one reader of pictures."""

import hashlib
import io
import math
import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

from facelens.errors import PhotoError
from facelens.vision.heif import decode_tiles, heif_orientation
from facelens.vision.jpeg_xl import JpegXlHeader, decode_jpeg_xl, is_jpeg_xl
from facelens.vision.orientation import upright
from facelens.vision.raw import develop, is_raw, raw_header

MAX_PIXELS = 250_000_000
MAX_BYTES = 2 * 2**30
# Pictures are read at a half, quarter or eighth of their size, as long as this many pixels remain on the long side.
WORKING_SIDE = 1500

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM")
_RARER_FORMATS = ("TIFF", "WEBP", "AVIF", "HEIF", "JXL HEADER")
_MOST_JPEG_SHRINK = 8

# Ours is checked below, with a better message.
Image.MAX_IMAGE_PIXELS = None


@dataclass(frozen=True, eq=False)
class Photo:
    """An upright picture. `pixels` (rows, columns, RGB) may be fewer than `size`, a viewer's (width, height)."""

    pixels: np.ndarray
    size: tuple[int, int]
    data: bytes | None = field(default=None, repr=False)
    raw: bool = False

    @classmethod
    def from_pixels(cls, pixels: np.ndarray) -> "Photo":
        return cls(pixels, (pixels.shape[1], pixels.shape[0]))

    @property
    def scale(self) -> float:
        """Decoded pixels per pixel of the photo."""
        return max(self.pixels.shape[:2]) / max(self.size)

    @cached_property
    def digest(self) -> str:
        """Photos are known by content."""
        return hashlib.sha256(self.data or self.pixels.tobytes()).hexdigest()

    def at_scale(self, scale: float) -> "Photo":
        """This photo with at least `scale`, up to its full size."""
        if self.data is None or self.scale >= min(scale, 1):
            return self
        return decode_photo(self.data, math.ceil(scale * max(self.size)), self.raw)

    def header(self) -> Image.Image:
        return read_header(self.data, self.raw) if self.data else Image.new("L", (1, 1))


def read_photo(path: Path, side: int | None = WORKING_SIDE) -> Photo:
    """Read a picture with at least `side` pixels on its long side, or whole if `side` is None."""
    return decode_photo(read_file(path), side, is_raw(path))


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise PhotoError(f"The file is larger than the limit of {MAX_BYTES >> 30} GB.")
        if not path.is_file():
            raise PhotoError("The folder cannot be read." if path.is_dir() else "This is not a file.")
        return path.read_bytes()
    except OSError as error:
        raise PhotoError(f"The file cannot be read: {error.strerror}.") from error


def decode_photo(data: bytes, side: int | None = WORKING_SIDE, raw: bool = False) -> Photo:
    if not data:
        raise PhotoError("The file is empty.")
    try:
        pixels, size = develop(data, side) if raw else _decoded(data, side)
    except Image.UnidentifiedImageError as error:
        raise PhotoError("This is not a picture in a format that FaceLens reads.") from error
    except PhotoError:
        raise
    except MemoryError as error:
        raise PhotoError("The computer has too little free memory to read this picture.") from error
    except Exception as error:  # Decoders raise almost anything on a damaged file.
        raise PhotoError(f"The picture is damaged or cut off ({error}).") from error
    short, long = sorted(size)
    return Photo(pixels, (long, short) if pixels.shape[1] >= pixels.shape[0] else (short, long), data, raw)


def read_header(data: bytes, raw: bool) -> Image.Image:
    """For its EXIF and XMP, of a picture that has been read before."""
    return raw_header(data) if raw else open_image(io.BytesIO(data))


def file_header(path: Path) -> Image.Image:
    return raw_header(path.read_bytes()) if is_raw(path) else open_image(path)


def open_image(source: Any) -> Image.Image:
    """Read the header of a path or file object, in the formats that FaceLens supports and no others.

    Where a format has its own way of turning the picture, `info["original_orientation"]` overrides the EXIF's.
    """
    try:
        return Image.open(source, formats=_FORMATS)
    except Image.UnidentifiedImageError:
        _register_plugins()
    image = Image.open(source, formats=_RARER_FORMATS)
    if image.format == "HEIF":
        image.info["original_orientation"] = heif_orientation(image)
    return image


def has_more_pages(image: Image.Image) -> bool:
    """As a scanner saves them. The further frames of other formats are an animation or previews."""
    return image.format == "TIFF" and getattr(image, "is_animated", False)


def encode_jpeg(pixels: np.ndarray, quality: int = 92) -> bytes:
    """Pillow would hold the GIL throughout."""
    import simplejpeg

    planes = np.ascontiguousarray(np.atleast_3d(pixels))
    return simplejpeg.encode_jpeg(planes, quality, "RGB" if pixels.ndim == 3 else "GRAY", "420", fastdct=False)


@cache
def _register_plugins() -> None:
    # 30 ms that most runs need not spend.
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.register_open("JXL HEADER", JpegXlHeader, is_jpeg_xl)


def _decoded(data: bytes, side: int | None) -> tuple[np.ndarray, tuple[int, int]]:
    with open_image(stream := io.BytesIO(data)) as image:
        width, height = image.size
        if width * height > MAX_PIXELS:
            raise PhotoError(f"At {width} × {height}, it is over the limit of {MAX_PIXELS // 10**6} megapixels.")
        shrink = 1 << (max(1, max(width, height) // side) if side else 1).bit_length() - 1
        if image.format == "HEIF" and side and _takes_preview(image, side):
            return _rgb(image), (width, height)
        baseline = image.format == "JPEG" and not image.info.get("progressive")
        scan = stream.tell()
        try:
            return _pixels(image, data, shrink), (width, height)
        except OSError:
            if not baseline or (pixels := _without_end_marker(data, scan, shrink)) is None:
                raise
            return pixels, (width, height)


def _takes_preview(image: Image.Image, side: int) -> bool:
    """Turns `image` into the small copy that phones store in a HEIC, if that has `side` pixels on its long side."""
    return (
        image.draft(None, (side * image.width // max(image.size), side * image.height // max(image.size))) is not None
    )


def _without_end_marker(data: bytes, scan: int, shrink: int) -> np.ndarray | None:
    """Some phones leave it out of a panorama. None if the picture itself is cut off, which leaves its end grey."""
    marker = re.compile(rb"\xff[^\x00\xd0-\xd7]").search(data, scan)
    ended = data[: marker.start() if marker else None] + b"\xff\xd9"
    with open_image(io.BytesIO(ended)) as image:
        image.draft(None, (1, 1))
        if np.all(np.asarray(image)[-1, -1] == 128):
            return None
    with open_image(io.BytesIO(ended)) as image:
        return _pixels(image, ended, shrink)


def _pixels(image: Image.Image, data: bytes, shrink: int) -> np.ndarray:
    """Upright, and `shrink` times smaller, which is a power of two."""
    if image.format == "HEIF" and (pixels := decode_tiles(image, data, shrink)) is not None:
        return pixels
    if image.format in ("JPEG", "MPO") and (pixels := _plain_jpeg(image, data, shrink)) is not None:
        return pixels
    if image.format == "JXL":
        image = decode_jpeg_xl(data)
    wanted = (max(1, image.width // shrink), max(1, image.height // shrink))
    image.draft(None, wanted)
    # Before anything else copies a picture that could not be decoded smaller.
    if (rest := max(image.size) // max(wanted)) > 1:
        exif = image.getexif()
        image = _reduced(image, rest)
        image.getexif().update(exif)
    ImageOps.exif_transpose(image, in_place=True)
    return _rgb(image)


def _plain_jpeg(image: Image.Image, data: bytes, shrink: int) -> np.ndarray | None:
    """Pillow's pixels, without its two copies of them. None for a file with any flaw, which Pillow may forgive."""
    import simplejpeg  # Not at the top: the GPU tests run where only the array libraries are installed.

    if image.mode not in ("RGB", "L") or shrink > _MOST_JPEG_SHRINK:
        return None
    try:
        stored = simplejpeg.decode_jpeg(
            data, min_width=-(-image.width // shrink), min_height=-(-image.height // shrink)
        )
    except ValueError:
        return None
    return upright(stored, image.getexif().get(ExifTags.Base.Orientation))


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    if image.mode in ("RGB", "L", "CMYK", "RGBX") and not image.has_transparency_data:
        return image.reduce(factor)
    # A palette or 16 bits cannot be averaged, and averaging alpha would first copy the whole picture.
    return image.resize((max(1, image.width // factor), max(1, image.height // factor)), Image.Resampling.NEAREST)


def _rgb(image: Image.Image) -> np.ndarray:
    if image.mode[0] in "IF":
        # `convert` would clip, and 16-bit files often hold 12-bit data, so the picture's own maximum is white.
        values = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        image = Image.fromarray(np.rint(values * (255 / (values.max() or 1))).astype(np.uint8))
    elif image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
