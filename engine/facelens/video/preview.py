"""Every captured frame with its faces, on time however long tracking and naming take."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from facelens.recognition.decision import Verdict
from facelens.recognition.guess import best_guesses
from facelens.video.capture import Capture
from facelens.video.frames import Frame
from facelens.video.newest import Newest
from facelens.video.session import IDLE_SECONDS, Session
from facelens.video.sightings import Picture
from facelens.video.tracking import Scene
from facelens.video.tracks import FIRST_OBSERVATIONS, TrackedFace
from facelens.vision.faces import Detection, Face

# A frame waits for its own scene for a little less than the next frame takes to come.
_PATIENCE_SECONDS = 0.028


@dataclass(frozen=True)
class ShownFace:
    """Unless `decided`, it is too early to say "unknown". `latest` is the face as last looked at, with its cover.

    `picture` and `counts` are its sighting's. A `motionless` face has given no sign of life yet.
    """

    track: int
    detection: Detection
    name: str | None
    decided: bool
    latest: Face
    maybe: str | None = None
    picture: Picture | None = None
    counts: bool = False
    motionless: bool = False
    guess: str | None = None


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    faces: tuple[ShownFace, ...]


class Preview:
    """Puts a view in `views` for each frame, or when a resting frame's names change, and then calls `on_view`."""

    def __init__(self, session: Session, capture: Capture, on_view: Callable[[], object]) -> None:
        self.views: Newest[View] = Newest()
        self._session = session
        self._capture = capture
        self._on_view = on_view
        self._shown: dict[int, TrackedFace] = {}
        session.run_beside(self._preview)

    def _preview(self) -> None:
        frame = None
        while self._session.running:
            if frame := self._capture.frames.after(frame, IDLE_SECONDS):
                view = self._view(frame)
                earlier = self.views.value
                frame = view.frame
                if earlier is None or frame is not earlier.frame or _labels(view) != _labels(earlier):
                    self.views.put(view)
                    self._on_view()

    def _view(self, frame: Frame) -> View:
        scene = self._session.scenes.wait(lambda scene: scene.frame.number >= frame.number, _PATIENCE_SECONDS)
        if scene and scene.frame.number > frame.number:
            frame = scene.frame
        if scene is None or scene.frame.take != frame.take:
            scene = Scene(frame)
        faces = [face if scene.frame is frame else self._carried(face, frame) for face in scene.faces]
        self._shown = {face.track: face for face in faces if face.sure}
        if (namer := self._session.namer) is None:
            return View(frame, ())
        shown = []
        judgements = namer.judgements(scene)
        guesses = best_guesses([each.verdict or Verdict() for each in judgements])
        for face, judgement, guess in zip(faces, judgements, guesses, strict=True):
            verdict = judgement.verdict if face.sure and len(face.observations) >= FIRST_OBSERVATIONS else None
            sighting = self._session.ongoing.get(face.track)
            shown.append(
                ShownFace(
                    face.track,
                    face.detection,
                    name=verdict.name if verdict else None,
                    decided=verdict is not None,
                    latest=namer.latest(face),
                    maybe=verdict.maybe if verdict else None,
                    picture=sighting.picture if sighting else None,
                    counts=bool(sighting and sighting.name and sighting.counts),
                    motionless=face.track in scene.motionless,
                    guess=guess if verdict else None,
                )
            )
        return View(frame, tuple(shown))

    def _carried(self, face: TrackedFace, frame: Frame) -> TrackedFace:
        """A face of an earlier scene, where it is now. It keeps its name only if its pixels lead there."""
        patch = face.patch.follow(frame.pixels) or self._shown.get(face.track, face).patch.follow(frame.pixels)
        return replace(face, patch=patch) if patch else replace(face, sure=False)


def _labels(view: View) -> list[tuple[object, ...]]:
    return [
        (face.track, face.name, face.maybe, face.guess, face.decided, face.picture, face.counts) for face in view.faces
    ]
