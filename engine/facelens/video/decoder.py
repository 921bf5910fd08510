"""The frames of a file or a stream, through PyAV."""

import itertools
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing

import av

from facelens.errors import SourceError
from facelens.video.containers import open_video
from facelens.video.conversion import Converter, deinterlaced
from facelens.video.demuxer import Demuxer
from facelens.video.frames import Frame, Span
from facelens.video.gaps import Gaps
from facelens.video.sources import Stream, VideoFile

MAX_FRAME_PIXELS = 8192 * 4320

# Times are kept to a millisecond, in files and in the library.
_ROUNDING_SECONDS = 0.0015
# A keyframe needs no other frame decoded, so it is taken in place of a sample that is due this share of a step later.
_EARLY_KEYFRAME = 0.3
# Each further decoding thread holds back one more frame.
_LIVE_THREADS = 2


class Decoder:
    """A `Reader`."""

    def __init__(self, source: VideoFile | Stream) -> None:
        with ExitStack() as stack:
            container, stream = stack.enter_context(open_video(source))
            self._codec = stream.codec_context
            if self._codec.width * self._codec.height > MAX_FRAME_PIXELS:
                raise SourceError(f"{source.title} has frames larger than the limit of 8K.")
            self._demuxer = Demuxer(container, stream, source.path if isinstance(source, VideoFile) else None)
            self.duration = self._demuxer.duration
            self.recording = isinstance(source, VideoFile) or self.duration > 0
            self.gaps: list[Span] = []
            self._codec.thread_type = "AUTO"
            self._codec.thread_count = 0 if self.recording else _LIVE_THREADS
            self._codec.options = {"max_pixels": str(2 * MAX_FRAME_PIXELS)}
            self._converter = Converter(stream.sample_aspect_ratio if self.recording else None)
            self._time_base = stream.time_base
            self._last_is_damaged = False
            self._open = stack.pop_all()

    def frames(self, start: float = 0, every: float = 0) -> Generator[Frame, None, None]:
        period = self._demuxer.period
        gaps = Gaps(self.gaps if self.recording else [], period, start, every)
        samples: deque[float] = deque()
        last = None
        with closing(self._demuxer.packets(start + _ROUNDING_SECONDS * (start > 0), gaps)) as packets:
            needed = self._for_samples(packets, every, samples) if every else packets
            pictures = deinterlaced(self._decode(needed, gaps), search=self.recording)
            for picture in _only(pictures, samples) if every else _from(pictures, start):
                time = max(picture.time or 0, 0)
                last = time if last is None or time > last else last + period
                gaps.frame(last)
                yield Frame(self._converter.to_rgb(picture), last, key=bool(picture.key_frame))
        broke_off = self._demuxer.open_ended and self._last_is_damaged
        gaps.end(self.duration, broke_off or self._demuxer.cut_off(gaps))

    def close(self) -> None:
        self._open.close()

    def _decode(self, packets: Iterable[av.Packet | None], gaps: Gaps) -> Iterator[av.VideoFrame]:
        """None among the packets says that the next one does not follow from those before."""
        flawed: deque[bool] = deque(maxlen=self._codec.reorder_depth + 1)
        time = 0.0
        for packet in itertools.chain(packets, [None] if self.recording else []):
            if packet is not None:
                time = _seconds(packet)
                if packet.is_corrupt and not self.recording:
                    continue
            try:
                pictures = self._codec.decode(packet)
            except av.FFmpegError:
                pictures = []
                gaps.damage(time)
                flawed.append(True)
            if packet is None:
                self._codec.flush_buffers()
            for picture in pictures:
                # PyAV leaves it out for those that the decoder had held back.
                picture.time_base = self._time_base
            flawed.extend(each.is_corrupt for each in pictures)
            self._last_is_damaged = any(flawed)
            yield from pictures

    def _for_samples(
        self, packets: Iterable[av.Packet], every: float, samples: deque[float]
    ) -> Iterator[av.Packet | None]:
        """Chooses a frame for each step, adds its time to `samples`, and gives only the packets that it needs."""
        held: list[av.Packet] = []
        due = 0.0
        for packet in packets:
            if packet.is_keyframe and held:
                held = []
                yield None
            time = _seconds(packet)
            early = _EARLY_KEYFRAME * every if packet.is_keyframe else _ROUNDING_SECONDS
            if time < due - early or packet.is_discard:
                held.append(packet)
                continue
            self._codec.skip_frame = "NONREF"
            yield from held
            self._codec.skip_frame = "DEFAULT"
            held = []
            # The steps keep to their grid, unless a keyframe or a pause has moved it.
            due = due + every if 0 <= time - due < _EARLY_KEYFRAME * every else time + every
            samples.append(time)
            yield packet
        # Only the last frame can tell whether such a file is whole.
        if self._demuxer.open_ended:
            yield from held


def _from(pictures: Iterator[av.VideoFrame], start: float) -> Iterator[av.VideoFrame]:
    """The picture that is on show at `start`, and those after it."""
    shown = None
    for picture in pictures:
        if start <= 0 or (picture.time or 0) > start + _ROUNDING_SECONDS:
            yield from [picture] if shown is None else [shown, picture]
            yield from pictures
            return
        shown = picture
    if shown is not None:
        yield shown


def _only(pictures: Iterable[av.VideoFrame], samples: deque[float]) -> Iterator[av.VideoFrame]:
    """The first picture at or after each of the times, which are added while this runs."""
    for picture in pictures:
        wanted = False
        while samples and samples[0] <= (picture.time or 0) + _ROUNDING_SECONDS:
            samples.popleft()
            wanted = True
        if wanted:
            yield picture


def _seconds(packet: av.Packet) -> float:
    return float((packet.pts or 0) * packet.time_base)
