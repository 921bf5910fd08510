"""What a session needs from the program that runs it. Thanks to these, nothing in `video` knows the library."""

from collections.abc import Iterable
from typing import Protocol

from facelens.methods.base import Features
from facelens.methods.embedding import Embedding
from facelens.methods.recognizer import Recognizer
from facelens.methods.registry import MethodChoice
from facelens.progress import Progress
from facelens.video.sightings import Sighting
from facelens.vision.faces import Face


class Recognizers(Protocol):
    """Gives methods that know the enrolled people as they are at this moment."""

    def default_method(self) -> Embedding: ...

    def recognizer(self, choice: str | MethodChoice, progress: Progress) -> Recognizer:
        """The same object for as long as the people stay the same."""

    def nearest_enrolled(self, person: int, features: Features) -> Face | None:
        """Of a person's enrolled faces, the one most like a face that the default method has described."""


class Keeper(Protocol):
    """Stores sightings."""

    def date_recording(self, duration: float) -> None:
        """The source is a recording of so many seconds, and not live."""

    def note(self, now: float, ongoing: Iterable[Sighting], ended: Iterable[Sighting]) -> None:
        """Called for every frame, so it must not wait. `now` is in seconds of the source.

        One that does not count comes only once it has ended. A name may later give way to a `maybe`.
        """

    def flush(self) -> bool:
        """Called often, on a thread of its own. Returns whether anything was stored."""

    def close(self) -> bool:
        """The last flush, once tracking has ended."""
