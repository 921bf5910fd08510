"""What speaks for a face being a picture, or a living head."""

from dataclasses import dataclass

from facelens.video.depth import DepthCheck
from facelens.video.stillness import Place, Stillness
from facelens.video.tracking import Scene

# In real time a crowd takes turns, so that a frame's work stays short.
_FITS_PER_FRAME = 2


@dataclass(frozen=True)
class Signs:
    """A track has a `place` for as long as it has neither moved nor changed."""

    place: Place | None = None
    flat: bool = False
    solid: bool = False
    turned: bool = False


class SignReader:
    def __init__(self, real_time: bool) -> None:
        self._real_time = real_time
        self._stillness = Stillness()
        self._depths: dict[int, DepthCheck] = {}

    def read(self, scene: Scene, turn_asked: bool) -> dict[int, Signs]:
        """For each face in view, by its track."""
        places = self._stillness.update(scene)
        depths = self._depths = {track: self._depths.get(track) or DepthCheck() for track in scene.known}
        due = [
            face for face in scene.faces if face.track not in places and depths[face.track].due(face, scene.frame.time)
        ]
        due.sort(key=lambda face: -face.detection.side)
        for face in due[:_FITS_PER_FRAME] if self._real_time else due:
            depths[face.track].fit(face, scene.frame, turn_asked)
        signs = {}
        for face in scene.faces:
            depth = depths[face.track]
            depth.follow_nose(face)
            signs[face.track] = Signs(places.get(face.track), depth.flat, depth.solid, depth.turned)
        return signs

    def finish(self, now: float) -> None:
        self._stillness.finish(now)
