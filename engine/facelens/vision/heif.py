"""HEIC photos as phones store them, through FFmpeg's decoder, which takes half of libheif's time."""

import io
import re

import cv2
import numpy as np
from PIL import Image

# The boxes that describe the picture come before its data, within this many bytes.
_HEADER_BYTES = 2**16


def decode_tiles(image: Image.Image, data: bytes, shrink: int) -> np.ndarray | None:
    """Upright RGB, `shrink` times smaller. None unless the file is a plain grid of 8-bit tiles, or just one."""
    import av  # Slow to import.

    header = data[:_HEADER_BYTES].partition(b"mdat")[0]
    turns = {turn[0] for turn in re.findall(rb"\x00\x00\x00\x09irot(.)", header, re.DOTALL)} or {0}
    if image.mode != "RGB" or image.info["bit_depth"] != 8 or len(turns) > 1 or b"imir" in header or b"clap" in header:
        return None
    (turn,) = turns
    grid = image.info.get("tiling") or {
        "num_columns": 1,
        "num_rows": 1,
        "tile_width": image.width,
        "tile_height": image.height,
    }
    # libheif describes the picture as it is shown, and FFmpeg as it is stored.
    shown = (image.size, (grid["num_columns"], grid["num_rows"]), (grid["tile_width"], grid["tile_height"]))
    (width, height), (columns, rows), tile = (pair[:: -1 if turn % 2 else 1] for pair in shown)
    with av.open(io.BytesIO(data), "r", format="mp4", options={"probesize": "32", "analyzeduration": "0"}) as container:
        streams = [
            each for each in container.streams.video if (each.width, each.height) == tile and each.name == "hevc"
        ]
        if len(streams) != columns * rows:
            return None
        decoder = av.CodecContext.create("hevc", "r")
        decoder.extradata, decoder.thread_count = streams[0].codec_context.extradata, 1
        packets = sorted(
            (packet for packet in container.demux(streams) if packet.size), key=lambda each: each.stream.index
        )
        size = (tile[0] // shrink, tile[1] // shrink)
        tiles = [
            cv2.resize(frame.to_ndarray(format="rgb24"), size, interpolation=cv2.INTER_AREA)
            for packet in (*packets, None)
            for frame in decoder.decode(packet)
        ]
    whole = np.vstack([np.hstack(tiles[row * columns : (row + 1) * columns]) for row in range(rows)])
    return np.ascontiguousarray(np.rot90(whole[: height // shrink, : width // shrink], turn))
