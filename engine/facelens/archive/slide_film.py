"""A video in which captioned pictures fade into each other."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facelens.errors import UsageError
from facelens.files import atomic_path
from facelens_resources import resource

SIDE = 720
SLIDE_SECONDS = 1.2
FADE_SECONDS = 0.5

_RATE = 30
_MARK = "Made with FaceLens"


def save_film(slides: Iterable[tuple[np.ndarray, str]], path: Path) -> None:
    """Each slide is (SIDE, SIDE, RGB) with its caption. The film may replace an earlier one, but no other file."""
    _check_path(path)
    with atomic_path(path) as scratch, scratch.open("wb") as file, av.open(file, "w", format="mp4") as film:
        film.metadata["comment"] = _MARK
        stream = film.add_stream("libx264", _RATE, {"crf": "20", "preset": "veryfast"})
        stream.width = SIDE
        stream.height = SIDE
        stream.pix_fmt = "yuv420p"
        for pixels in _frames(slides):
            film.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        film.mux(stream.encode())


def _check_path(path: Path) -> None:
    if path.suffix.lower() != ".mp4":
        raise UsageError(f"{path} names another kind of file. Choose a name that ends in .mp4.")
    if not path.exists():
        return
    with suppress(av.FFmpegError), path.open("rb") as file, av.open(file, "r") as earlier:
        if earlier.metadata.get("comment") == _MARK:
            return
    raise UsageError(f"{path} is not a video that FaceLens made, so it is left as it is. Choose another name.")


def _frames(slides: Iterable[tuple[np.ndarray, str]]) -> Iterator[np.ndarray]:
    fade = round(FADE_SECONDS * _RATE)
    hold = round(SLIDE_SECONDS * _RATE) - fade
    earlier = None
    for pixels, caption in slides:
        slide = _captioned(pixels, caption)
        for share in np.linspace(0, 1, fade):
            yield slide if earlier is None else cv2.addWeighted(earlier, 1 - share, slide, share, 0)
        yield from [slide] * hold
        earlier = slide
    if earlier is not None:
        yield from [earlier] * _RATE


def _captioned(pixels: np.ndarray, caption: str) -> np.ndarray:
    picture = Image.fromarray(pixels)
    draw = ImageDraw.Draw(picture, "RGBA")
    typeface = ImageFont.truetype(resource("fonts") / "Inter-SemiBold.otf", 34)
    reach = draw.textlength(caption, typeface) / 2 + 24
    draw.rounded_rectangle((SIDE / 2 - reach, SIDE - 88, SIDE / 2 + reach, SIDE - 32), 28, (0, 0, 0, 160))
    draw.text((SIDE / 2, SIDE - 60), caption, "white", typeface, "mm")
    return np.asarray(picture)
