"""Where frames come from. A source's `title` is safe to show and to keep."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from facelens.errors import SourceError, UsageError
from facelens.video.cameras import Camera, list_cameras

_PROTOCOLS = ("rtsp", "rtsps", "http", "https")
# The host follows the last "@" because people paste passwords with "/", "?" and "@" in them.
_ADDRESS = re.compile(r"(?P<protocol>[a-z][a-z0-9+.-]+)://(?:.*@)?(?P<host>[^/?#]*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?", re.IGNORECASE)


@dataclass(frozen=True)
class Stream:
    """Cameras take passwords before the host, in the path and in the query, so `title` has only the host."""

    title: str
    address: str = field(repr=False)

    @classmethod
    def at(cls, address: str) -> "Stream":
        address = address.strip()
        parts = _ADDRESS.match(address)
        if not (parts and parts["protocol"].lower() in _PROTOCOLS and address.isprintable()):
            raise UsageError("A stream's address starts with rtsp://, http:// or https://.")
        if not _HOST.fullmatch(parts["host"]):
            raise UsageError("The address has no valid host. In a password, write @ as %40, / as %2F and # as %23.")
        protocol = parts["protocol"].lower()
        # After an "@" in the path or the query comes the rest of a password, not a host.
        unsure = re.search(r"[/?#].*@", address[len(protocol) + 3 :])
        return cls("Network stream" if unsure else f"{protocol}://{parts['host']}", protocol + address[len(protocol) :])


@dataclass(frozen=True)
class VideoFile:
    path: Path

    @property
    def title(self) -> str:
        return self.path.name


Source = Camera | Stream | VideoFile


def parse_source(source: Source | str | int | Path) -> Source:
    """A camera from its index, a stream from its address, or else a file."""
    if isinstance(source, Source):
        return source
    if isinstance(source, Path):
        return VideoFile(source)
    text = str(source)
    if number := re.fullmatch(r"(?:/dev/video)?([0-9]{1,2})", text):
        index = int(number[1])
        return next((camera for camera in list_cameras() if camera.index == index), Camera(index))
    if "://" in text or (re.search(r":.*@", text[2:]) and not os.path.lexists(text)):
        return Stream.at(text)
    return VideoFile(Path(text).expanduser() if Path(text).parts[:1] == ("~",) else Path(text))


def missing_file(path: Path) -> SourceError:
    """It may be an address without its protocol, so the error stops where a password could begin."""
    first_missing = next((each for each in reversed(path.parents) if not os.path.lexists(each)), path)
    harmless = re.match(r"[^?#@=&;:]*(:\d{1,5}$)?", first_missing.name)
    assert harmless is not None
    if first_missing == path and harmless[0] == path.name:
        return SourceError(f"{path} does not exist.")
    shown = first_missing.parent / (harmless[0] + "…" * (harmless[0] != first_missing.name))
    return SourceError(f"{shown} does not exist. A stream's address starts with rtsp://, http:// or https://.")
