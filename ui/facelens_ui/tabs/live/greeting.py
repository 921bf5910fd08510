"""What the door view says to those who stand before it."""

from collections.abc import Iterable

from facelens.video.preview import ShownFace
from facelens.video.surface import SMALLEST_SIDE

_WELCOME_SECONDS = 3.0
_ADVICE_SECONDS = 1.0
# A name can take a moment, and anyone smaller is not at the door yet.
_UNRECOGNISED_SECONDS = 1.5
_AT_THE_DOOR_SIDE = 40

_IDLE = ("Please look at the camera", "")
_LOST = ("A camera sends no picture", "Please tell someone.")
# The first that applies to anyone is said.
_PICTURE = ("That looks like a picture", "Please come to the camera yourself.")
_TURN = ("Please turn your head", "Turn it slowly to one side, and back.")
_CLOSER = ("Please come closer", "")
_UNRECOGNISED = ("You were not recognised", "Look straight at the camera, or tell someone that you are here.")
_ADVICE = (_PICTURE, _TURN, _CLOSER, _UNRECOGNISED)


class Greeter:
    """Times are in seconds. Each message stays a moment after its cause, so that it does not flicker."""

    def __init__(self, turn_asked: bool) -> None:
        self._turn_asked = turn_asked
        self._welcomed: dict[str, float] = {}
        self._advised: dict[tuple[str, str], float] = {}
        self._nameless: dict[int, tuple[float, float]] = {}

    def see(self, faces: Iterable[ShownFace], now: float) -> None:
        self._nameless = {track: span for track, span in self._nameless.items() if now - span[1] < _ADVICE_SECONDS}
        for face in faces:
            if face.name and face.counts:
                self._welcomed[face.name] = now
            elif face.decided and not face.motionless and (advice := self._advice(face, now)):
                self._advised[advice] = now

    def words(self, now: float, camera_lost: bool) -> tuple[str, str]:
        """A headline, and a line under it."""
        self._welcomed = {name: last for name, last in self._welcomed.items() if now - last < _WELCOME_SECONDS}
        recent = {advice for advice, last in self._advised.items() if now - last < _ADVICE_SECONDS}
        advice = next((each for each in _ADVICE if each in recent), None)
        if not self._welcomed:
            return advice or (_LOST if camera_lost else _IDLE)
        *others, last = self._welcomed
        names = f"{', '.join(others)} and {last}" if others else last
        return f"Welcome, {names}", f"Next person: {advice[0].lower()}." if advice else ""

    def _advice(self, face: ShownFace, now: float) -> tuple[str, str] | None:
        if face.name:
            self._nameless.pop(face.track, None)
            if not self._turn_asked:
                return None
            return _PICTURE if face.picture else _TURN if face.detection.side >= SMALLEST_SIDE else _CLOSER
        if face.detection.side < _AT_THE_DOOR_SIDE:
            return None
        since, _ = self._nameless.get(face.track, (now, now))
        self._nameless[face.track] = (since, now)
        return _UNRECOGNISED if now - since >= _UNRECOGNISED_SECONDS else None
