"""Video files in the usual containers and codecs, whose frames carry their numbers."""

from fractions import Fraction

import av
import numpy as np

RATE = 25
BITS = 10
CODECS = {"mp4": "libx264", "mkv": "libx264", "ts": "libx264", "avi": "mpeg4", "mpg": "mpeg2video", "mov": "libx265"}
QUALITY = {"libx264": {"preset": "veryfast"}, "libx265": {"preset": "ultrafast", "x265-params": "log-level=none"}}


def numbered(number):
    """Noise, so that every frame takes room, under the frame's number in black and white."""
    pixels = np.random.default_rng(number).integers(90, 160, (64, 16 * BITS, 3), np.uint8)
    pixels[:16] = 255 * np.repeat(number >> np.arange(BITS) & 1, 16)[:, None]
    return pixels


def number_of(pixels):
    return int((pixels[8, 8::16, 1] > 127) @ (1 << np.arange(BITS)))


def write(path, numbers=range(200), picture=numbered, keyframes=40, codec=None, tags=None, **options):
    """Frame `n` is shown at `n / RATE` seconds."""
    codec = codec or CODECS[path.suffix[1:]]
    flags = {"movflags": "faststart"} if path.suffix in (".mp4", ".mov") else {}
    with av.open(str(path), "w", options=flags) as file:
        options = {"g": str(keyframes), "bf": "2", "sc_threshold": "1000000000" if "mpeg" in codec else "0"} | options
        video = file.add_stream(codec, RATE, QUALITY.get(codec, {"qmin": "3", "qmax": "3"}) | options)
        video.height, video.width = picture(0).shape[:2]
        for name, value in (tags or {}).items():
            setattr(video.codec_context, name, value)
        for number in numbers:
            frame = av.VideoFrame.from_ndarray(picture(number), "rgb24")
            frame.pts = number
            frame.time_base = Fraction(1, RATE)
            file.mux(video.encode(frame))
        file.mux(video.encode())
    return path
