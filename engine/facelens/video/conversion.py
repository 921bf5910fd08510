"""From a decoder's pictures to pixels as a player would show them."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

# Tapes and analogue cameras have so many lines, and their recorders often fail to mark them as interlaced.
_TELEVISION_LINES = (480, 486, 576)
_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
# ITU-R BT.2087. It is applied to the coded values, which is near enough for skin and needs no floating point.
_BT2020_TO_BT709 = np.array([[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]])
# In candela per square metre: the white of a sheet of paper in HDR (ITU-R BT.2408), and the brightest that is kept.
_PAPER_WHITE = 203
_PEAK = 1000


class Converter:
    """`pixel_aspect` is a pixel's width over its height."""

    def __init__(self, pixel_aspect: Fraction | None) -> None:
        self._widening = float(pixel_aspect) if pixel_aspect and 0.25 < pixel_aspect < 4 else 1.0
        self._reformatter = VideoReformatter()

    def to_rgb(self, picture: av.VideoFrame) -> np.ndarray:
        """Upright, with square pixels and in standard dynamic range."""
        pixels = np.ascontiguousarray(self._reformatter.reformat(picture, format="rgb24", threads=1).to_ndarray())
        # FFmpeg's own tone mapping spends two seconds on its tables. HLG is made to look right without any.
        if picture.color_trc == ColorTrc.SMPTE2084:
            pixels = cv2.LUT(pixels, _pq_to_standard())
        if picture.color_primaries == ColorPrimaries.BT2020:
            pixels = cv2.transform(pixels, _BT2020_TO_BT709)
        if self._widening != 1:
            pixels = cv2.resize(pixels, (max(round(picture.width * self._widening), 1), picture.height))
        turn = _TURNS.get(picture.rotation % 360)
        return pixels if turn is None else cv2.rotate(pixels, turn)


def deinterlaced(pictures: Iterable[av.VideoFrame], search: bool) -> Iterator[av.VideoFrame]:
    """With `search`, pictures of a television's size are examined for combing, which holds back one more of them."""
    graph = None
    shape = None
    for picture in pictures:
        if shape != (shape := (picture.width, picture.height, picture.format.name)):
            yield from _filtered(graph, None)
            graph = None
        if graph is None and (picture.interlaced_frame or (search and picture.height in _TELEVISION_LINES)):
            graph = _deinterlacer(picture)
        yield from _filtered(graph, picture) if graph else [picture]
    yield from _filtered(graph, None)


def _deinterlacer(first: av.VideoFrame) -> Graph:
    graph = Graph()
    graph.threads = 1
    nodes = [graph.add_buffer(width=first.width, height=first.height, format=first.format, time_base=first.time_base)]
    nodes += [] if first.interlaced_frame else [graph.add("idet")]
    nodes += [graph.add("bwdif", mode="send_frame", deint="interlaced"), graph.add("buffersink")]
    graph.link_nodes(*nodes).configure()
    return graph


def _filtered(graph: Graph | None, picture: av.VideoFrame | None) -> Iterator[av.VideoFrame]:
    """What comes out when `picture` goes in. None brings out the rest."""
    if graph is None:
        return
    graph.vpush(picture)
    while True:
        try:
            yield graph.vpull()
        except (av.BlockingIOError, av.EOFError):
            return


@cache
def _pq_to_standard() -> np.ndarray:
    """For each of 256 levels: SMPTE ST 2084 to light, Reinhard's roll-off for the highlights, and a screen's gamma."""
    power = np.linspace(0, 1, 256) ** (1 / 78.84375)
    candela = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    light = candela / _PAPER_WHITE
    rolled_off = light * (1 + light / (_PEAK / _PAPER_WHITE) ** 2) / (1 + light)
    return np.round(255 * np.minimum(rolled_off, 1) ** (1 / 2.4)).astype(np.uint8)
