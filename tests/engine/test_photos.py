import io
import os
import struct
import zlib
from unittest.mock import Mock

import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from facelens.errors import PhotoError
from facelens.vision.photo_files import find_labelled_photos, find_photos
from facelens.vision.photos import decode_photo, encode_jpeg, read_photo
from tests.support.data import SHARED, needs_shared
from tests.support.pictures import stored_with_orientation
from tests.support.platforms import POSIX


@pytest.fixture
def original(orl):
    with Image.open(orl / "s1" / "1.pgm") as image:
        return image.copy()


def difference(path, image):
    return np.abs(read_photo(path).pixels.astype(int) - np.asarray(image.convert("RGB"))).mean()


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp", "avif", "heic", "bmp", "gif", "pgm"])
def test_every_format_is_read_by_content_whatever_its_name(original, tmp_path, suffix):
    pillow_heif.register_heif_opener()
    original.save(tmp_path / f"photo.{suffix}", **({} if suffix == "tiff" else {"quality": 95}))
    path = (tmp_path / f"photo.{suffix}").rename(tmp_path / "José 李雷.happy")
    assert list(find_photos([tmp_path])) == [path]
    assert difference(path, original) < 2.5


@pytest.mark.parametrize("mode", ["P", "LA", "RGBA", "CMYK"])
def test_colour_modes_give_the_original(original, tmp_path, mode):
    original.convert(mode).save(tmp_path / "photo.tiff")
    assert difference(tmp_path / "photo.tiff", original) < 1


@pytest.mark.parametrize("bits", [12, 16])
def test_deep_grey_is_scaled_and_not_clipped(original, tmp_path, bits):
    values = np.asarray(original).astype(np.uint16)
    Image.fromarray(values << (bits - 8)).save(tmp_path / "deep.png")
    assert np.abs(read_photo(tmp_path / "deep.png").pixels[..., 0] - values * (255 / values.max())).max() <= 0.51


@pytest.mark.parametrize("suffix", ["jpg", "png", "tiff", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(original, tmp_path, orientation, suffix):
    path = stored_with_orientation(original, orientation, tmp_path / f"photo.{suffix}")
    assert read_photo(path).size == original.size
    assert difference(path, original) < 2.5


@pytest.mark.parametrize("side", [None, 100, 25])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"subsampling": 0}])
def test_a_jpeg_gives_pillows_pixels_and_a_flawed_one_prints_nothing(original, side, options, capfd):
    buffer = io.BytesIO()
    Image.merge("RGB", [original, original.rotate(180), original]).resize((203, 245)).save(buffer, "JPEG", **options)
    whole = buffer.getvalue()
    flawed = whole[:-2] + b"left over" * 9 + whole[-2:]
    assert np.array_equal(decode_photo(whole, side).pixels, decode_photo(flawed, side).pixels)
    assert capfd.readouterr().err == ""


def test_running_out_of_memory_is_not_called_damage(original, tmp_path, monkeypatch):
    original.save(tmp_path / "photo.png")
    monkeypatch.setattr(ImageOps, "exif_transpose", Mock(side_effect=MemoryError))
    with pytest.raises(PhotoError, match="too little free memory"):
        read_photo(tmp_path / "photo.png")


def test_a_large_jpeg_is_decoded_small_and_sharper_on_request(original, tmp_path):
    photo = read_photo(stored_with_orientation(original.resize((3000, 4000)), 6, tmp_path / "large.jpg"))
    assert photo.size == (3000, 4000)
    assert photo.scale <= 0.5
    assert photo.at_scale(0.9).pixels.shape == (4000, 3000, 3)


def test_too_many_pixels_are_refused_from_the_header():
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 20_000, 13_000, 8, 2, 0, 0, 0))
    with pytest.raises(PhotoError, match="250 megapixels"):
        decode_photo(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))


def test_bad_files_say_what_is_wrong(original, tmp_path):
    whole = encode_jpeg(np.asarray(original))
    for data, words in ((b"", "empty"), (b"hello", "not a picture"), (whole[: len(whole) // 2], "cut off")):
        with pytest.raises(PhotoError, match=words):
            decode_photo(data)
    with pytest.raises(PhotoError, match="cannot be read"):
        read_photo(tmp_path / "absent.jpg")


@given(st.integers(0, 600), st.binary(min_size=1, max_size=8))
def test_a_damaged_file_gives_pixels_or_a_clear_error(at, junk):
    data = encode_jpeg(np.arange(32 * 32 * 3, dtype=np.uint8).reshape(32, 32, 3))
    try:
        assert decode_photo(data[:at] + junk + data[at + len(junk) :]).pixels.shape[2] == 3
    except PhotoError as error:
        assert str(error).endswith(".")


def test_a_folder_gives_its_pictures_once_in_natural_order(original, tmp_path):
    for name in ("Ann/10.png", "Ann/2.png", "Ann/trip/1.png", "loose.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        original.save(tmp_path / name)
    (tmp_path / "Ann" / "notes.txt").write_text("not a picture")
    (tmp_path / "Ann" / "._2.png").write_text("a Mac's leftovers")
    if POSIX:
        (tmp_path / "Ann" / "loop").symlink_to(tmp_path)
        os.mkfifo(tmp_path / "Ann" / "pipe")
    found = [(path.relative_to(tmp_path).as_posix(), name) for path, name in find_labelled_photos(tmp_path)]
    assert found == [("Ann/2.png", "Ann"), ("Ann/10.png", "Ann"), ("Ann/trip/1.png", "Ann"), ("loose.png", None)]


@needs_shared
def test_real_files_of_every_kind_are_read():
    paths = list(find_photos([SHARED / "data" / "formats"]))
    assert len(paths) == 44
    assert all(read_photo(path).pixels.std() > 0 for path in paths)
    assert len(list(find_photos([SHARED / "data" / "yale"]))) == 165
