"""HEIC photos as phones store them, through FFmpeg's decoder, which takes half of libheif's time."""

import io
import struct
from collections.abc import Iterator
from functools import cache
from typing import Any

import cv2
import numpy as np
from PIL import Image

from facelens.vision.orientation import ORIENTATIONS, shown_size, upright

# The shares of red and blue in luma, by the number that ITU-T H.273 gives each matrix. The usual one is BT.601's.
_LUMA = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
_USUAL_LUMA = (0.299, 0.114)
_FULL_RANGE = 2


def heif_orientation(image: Image.Image) -> int:
    """How libheif turns the picture. In this format only the container counts, whatever the EXIF says."""
    stored = shown = np.arange(6, dtype=np.uint8).reshape(2, 3)
    for kind, value, *_ in _item(image).transformations:
        if kind == "irot":
            shown = np.rot90(shown, value // 90)
        elif kind == "imir":
            shown = np.flip(shown, value)
    return next(each for each in ORIENTATIONS if np.array_equal(upright(stored, each), shown))


def decode_tiles(image: Image.Image, data: bytes, shrink: int) -> np.ndarray | None:
    """Upright RGB, `shrink` times smaller. None unless the file is a plain grid of 8-bit tiles, or just one."""
    import av  # Slow to import.

    item = _item(image)
    if image.mode != "RGB" or image.info["bit_depth"] != 8 or any(step[0] == "clap" for step in item.transformations):
        return None
    # libheif describes the picture as it is shown, and FFmpeg as it is stored.
    orientation = heif_orientation(image)
    width, height = shown_size(image.size, orientation)
    if grid := image.info.get("tiling"):
        columns, rows = shown_size((grid["num_columns"], grid["num_rows"]), orientation)
        tile = shown_size((grid["tile_width"], grid["tile_height"]), orientation)
    else:
        columns = 1
        rows = 1
        tile = (width, height)
    numbers = _tile_numbers(data, item.item_id, columns * rows) if grid else [item.item_id]
    size = (tile[0] // shrink, tile[1] // shrink)
    if not numbers or 0 in size or (grid and (size[0] * shrink, size[1] * shrink) != tile):
        return None
    whole = np.empty((rows * size[1], columns * size[0], 3), np.uint8)
    done = 0
    try:
        for frame in _frames(data, numbers, filtered=shrink == 1):
            if frame.format.name not in ("yuv420p", "yuvj420p") or (frame.width, frame.height) != tile:
                return None
            top = done // columns * size[1]
            left = done % columns * size[0]
            whole[top : top + size[1], left : left + size[0]] = _rgb(frame, size, image.info.get("nclx_profile"))
            done += 1
    except av.FFmpegError:
        return None
    if done != len(numbers):
        return None
    return np.ascontiguousarray(upright(whole[: height // shrink, : width // shrink], orientation))


def _item(image: Any) -> Any:
    """libheif's account of the picture. pillow-heif has no public way to its number and its transformations."""
    return image._heif_file[image.tell()]._c_image


def _tile_numbers(data: bytes, grid: int, count: int) -> list[int]:
    """The items that fill the grid, row by row. Neither library hands this list on, and any order is allowed."""
    if max(grid, count) >= 2**16:
        return []
    heading = struct.pack(">I4sHH", 12 + 2 * count, b"dimg", grid, count)
    start = data.find(heading)
    return list(struct.unpack_from(f">{count}H", data, start + len(heading))) if start >= 0 else []


def _frames(data: bytes, numbers: list[int], filtered: bool) -> Iterator[Any]:
    """The items' pictures in turn, or none unless one decoder suits them all."""
    import av

    with av.open(io.BytesIO(data), "r", format="mp4", options={"probesize": "32", "analyzeduration": "0"}) as container:
        streams = {stream.id: stream for stream in container.streams.video if stream.id in numbers}
        settings = {(stream.name, stream.codec_context.extradata) for stream in streams.values()}
        packets = {packet.stream.id: packet for packet in container.demux(list(streams.values())) if packet.size}
    if [codec for codec, _ in settings] != ["hevc"] or not packets.keys() >= set(numbers):
        return
    decoder = av.CodecContext.create("hevc", "r")
    _, decoder.extradata = settings.pop()
    decoder.thread_count = 1
    # Shrinking smooths the blocks' edges as well as the codec's own filters do.
    decoder.options = {} if filtered else {"skip_loop_filter": "all"}
    for packet in (*(packets[number] for number in numbers), None):
        yield from decoder.decode(packet)


def _rgb(frame: Any, size: tuple[int, int], stated: dict[str, Any] | None) -> np.ndarray:
    """Colour is stored at half size, so shrinking before converting saves most of the work."""
    planes = [np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes]
    scaled = [cv2.resize(plane, size, interpolation=cv2.INTER_AREA) for plane in planes]
    if stated:
        matrix = _to_rgb(stated["matrix_coefficients"], bool(stated["full_range_flag"]))
    else:
        matrix = _to_rgb(int(frame.colorspace), frame.color_range == _FULL_RANGE)
    return cv2.transform(cv2.merge(scaled), matrix)


@cache
def _to_rgb(standard: int, full_range: bool) -> np.ndarray:
    """(3, 4): from Y, Cb, Cr and 1."""
    red, blue = _LUMA.get(standard, _USUAL_LUMA)
    luma = np.array([red, 1 - red - blue, blue])
    forward = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    if not full_range:
        forward *= np.array([[219], [224], [224]]) / 255
    back = np.linalg.inv(forward)
    return np.column_stack([back, -back @ (0 if full_range else 16, 128, 128)]).astype(np.float32)
