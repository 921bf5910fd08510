"""Two formats that keep their orientation outside the EXIF, and their parts in boxes of any order."""

import io
import struct

import brotli
import numpy as np
import pillow_heif
import pillow_jxl  # noqa: F401
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from facelens.errors import PhotoError
from facelens.vision.heif import decode_tiles
from facelens.vision.orientation import ORIENTATIONS, upright
from facelens.vision.photos import decode_photo, open_image, read_header, read_photo
from tests.support.data import SHARED, needs_shared
from tests.support.pictures import stored_with_orientation

XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'
TAKEN = "2009:06:14 10:00:00"


@pytest.fixture(scope="module")
def colour(orl):
    with Image.open(orl / "s1" / "1.pgm") as grey:
        return Image.fromarray((np.asarray(grey.resize((300, 420)))[..., None] * (1, 0.8, 0.5)).astype(np.uint8))


def exif_of(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = TAKEN
    return exif.tobytes()


def saved(image, kind, **options):
    pillow_heif.register_heif_opener()
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def heic(image, orientation=1, **options):
    return saved(image, "HEIF", exif=exif_of(orientation), quality=90, **{"tile_size": 128} | options)


def difference(pixels, expected):
    return np.abs(pixels.astype(int) - np.asarray(expected)).mean()


def box(kind, content):
    return struct.pack(">I4s", 8 + len(content), kind) + content


def assert_quickly_gives_libheifs_picture(data):
    with open_image(io.BytesIO(data)) as image:
        whole, half = decode_tiles(image, data, 1), decode_tiles(image, data, 2)
        assert difference(whole, image) < 1.5
        assert difference(half, image.reduce(2)) < 1.5


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_a_tiled_heic_gives_libheifs_picture_and_says_how_it_was_turned(colour, orientation):
    data = heic(colour, orientation)
    assert_quickly_gives_libheifs_picture(data)
    photo = decode_photo(data)
    assert difference(photo.pixels, upright(np.asarray(colour), orientation)) < 2.5
    assert photo.header().info["original_orientation"] == orientation


@pytest.mark.parametrize(("matrix", "full_range"), [(1, 1), (6, 0), (9, 0)])
def test_a_heic_is_read_in_the_colours_that_it_states(colour, matrix, full_range):
    assert_quickly_gives_libheifs_picture(heic(colour, matrix_coefficients=matrix, full_range_flag=full_range))


def test_a_heic_may_describe_its_picture_after_the_data_as_samsungs_do(colour):
    data = heic(colour, 6)
    start = data.index(b"meta") - 4
    length = int.from_bytes(data[start : start + 4])
    # Padding takes its place, so that the data stays where the description says it is.
    moved = data[:start] + box(b"free", bytes(length - 8)) + data[start + length :] + data[start : start + length]
    assert_quickly_gives_libheifs_picture(moved)
    assert np.array_equal(decode_photo(moved).pixels, decode_photo(data).pixels)


def test_a_heics_tiles_may_be_stored_in_any_order(colour):
    data = heic(colour)
    first = data.index(b"dimg") + 8
    exchanged = data[:first] + data[first + 8 : first + 10] + data[first + 2 : first + 8] + data[first : first + 2]
    exchanged += data[first + 10 :]
    assert_quickly_gives_libheifs_picture(exchanged)
    assert difference(decode_photo(exchanged).pixels, colour) > 3


@pytest.mark.parametrize(("container", "exif"), [(1, 6), (6, 1), (3, 8)])
def test_a_heics_exif_orientation_counts_neither_for_its_pixels_nor_for_its_tags(colour, container, exif):
    data = heic(colour, container)
    assert exif_of(container) in data
    photo = decode_photo(data.replace(exif_of(container), exif_of(exif)))
    assert difference(photo.pixels, upright(np.asarray(colour), container)) < 2.5
    assert photo.header().info["original_orientation"] == container


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_heics_own_preview_serves_for_a_thumbnail_and_nothing_larger(colour, orientation):
    data = heic(colour, orientation, thumbnails=[140])
    thumbnail, whole = decode_photo(data, 128), decode_photo(data)
    assert (thumbnail.size, thumbnail.scale) == (whole.size, 1 / 3)
    assert difference(thumbnail.pixels, Image.fromarray(whole.pixels).reduce(3)) < 4
    assert decode_photo(data, 150).scale == 0.5


def jpeg_xl(codestream, *boxes):
    head = box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl \0\0\0\0jxl ")
    pieces = [box(b"jxlp", b"\0\0\0\0" + codestream[:3]), box(b"jxlp", b"\x80\0\0\1" + codestream[3:])]
    return head + pieces[0] + b"".join(boxes) + pieces[1]


@pytest.mark.parametrize("packed", [False, True])
def test_jpeg_xl_keeps_its_exif_and_xmp_and_is_not_turned_by_the_exif(colour, packed):
    metadata = {b"Exif": b"\0\0\0\6" + exif_of(6), b"xml ": XMP}
    boxes = [
        box(b"brob", kind + brotli.compress(data)) if packed else box(kind, data) for kind, data in metadata.items()
    ]
    photo = decode_photo(jpeg_xl(saved(colour, "JXL"), *boxes))
    assert difference(photo.pixels, colour) < 2.5
    with photo.header() as header:
        assert (header.size, header.info["xmp"], header.info["original_orientation"]) == (colour.size, XMP, 1)
        assert header.getexif().get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] == TAKEN


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_jpeg_xl_made_from_a_jpeg_is_turned_once(colour, orientation, tmp_path):
    with Image.open(stored_with_orientation(colour, orientation, tmp_path / "a.jpg")) as jpeg:
        data = saved(jpeg, "JXL", lossless_jpeg=True)
    # Without this box, the picture can no longer be turned back into the JPEG, and is decoded as any other.
    for each in (data, data.replace(b"jbrd", b"free")):
        photo = decode_photo(each)
        assert difference(photo.pixels, colour) < 2.5
        assert (photo.header().size, photo.header().info["original_orientation"]) == (colour.size, orientation)


@pytest.mark.parametrize("size", [(8, 8), (256, 192), (320, 180), (9, 700), (9000, 2)])
def test_jpeg_xl_states_its_size_without_being_decoded(size):
    assert read_header(saved(Image.new("RGB", size), "JXL", effort=1)[:20], raw=False).size == size


def test_jpeg_xl_with_too_many_pixels_is_refused_from_the_header():
    square_of_20_000 = (2 << 1 | 19_999 << 3 | 1 << 21 | 1 << 24).to_bytes(8, "little")
    with pytest.raises(PhotoError, match="20000 × 20000"):
        decode_photo(b"\xff\x0a" + square_of_20_000)


@pytest.fixture(scope="module")
def small_files(colour):
    small = colour.resize((140, 70))
    return heic(small, 6, tile_size=64), jpeg_xl(saved(small, "JXL"), box(b"brob", b"xml " + brotli.compress(XMP)))


@given(st.integers(0, 1), st.integers(0, 900), st.binary(min_size=1, max_size=4))
def test_a_damaged_file_gives_pixels_or_a_clear_error(small_files, which, at, junk):
    data = small_files[which]
    try:
        assert decode_photo(data[:at] + junk + data[at + len(junk) :]).pixels.shape[2] == 3
    except PhotoError as error:
        assert str(error).endswith(".")


@needs_shared
def test_real_phones_heics_take_the_quick_way():
    paths = sorted(SHARED.glob("data/formats/*/*.[hH][eE][iI][cC]"))
    assert len(paths) == 4
    for path in paths:
        with open_image(io.BytesIO(data := path.read_bytes())) as image:
            assert np.array_equal(decode_tiles(image, data, 2), read_photo(path).pixels)
