"""Where frames come from. A source's `title` is safe to show and to keep."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from facelens.errors import SourceError, UsageError
from facelens.video.cameras import Camera, camera_error, list_cameras

_USUAL_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
_BEGINNINGS = "A stream's address starts with rtsp://, rtsps://, http:// or https://."
# The host follows the last "@" because people paste passwords with "/", "?" and "@" in them.
_ADDRESS = re.compile(r"(?P<protocol>[a-z][a-z0-9+.-]+)://(?:.*@)?(?P<host>[^/?#]*)", re.IGNORECASE | re.DOTALL)
# As FFmpeg splits it, for which the host ends at the first "/", "?" or "#".
_PARTS = re.compile(r"(?P<protocol>\w+)://(?P<login>[^/?#]*@)?(?P<host>[^/?#]*)(?P<resource>.*)", re.DOTALL)
# A word for a secret, a parameter that is not a short number, or a run of letters and digits that may be a token.
_SECRET = re.compile(
    r"(?i:pass|pw|token|key|auth|secret|user|login|[?&](?!action=)[^=&]*=(?!\d{1,3}(&|$))[^&])"
    r"|[A-Za-z0-9]{12,}|[0-9]{6,}|[0-9A-Fa-f]{4}-[0-9A-Fa-f]{4}"
)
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
        if not (parts and parts["protocol"].lower() in _USUAL_PORTS and address.isprintable()):
            raise UsageError(_BEGINNINGS)
        if not _HOST.fullmatch(parts["host"]):
            raise UsageError("The address has no valid host. In a password, write @ as %40, / as %2F and # as %23.")
        protocol = parts["protocol"].lower()
        # After an "@" in the path or the query comes the rest of a password, not a host.
        unsure = re.search(r"[/?#].*@", address[len(protocol) + 3 :])
        return cls("Network stream" if unsure else f"{protocol}://{parts['host']}", protocol + address[len(protocol) :])

    @property
    def protocol(self) -> str:
        return self._parts["protocol"]

    @property
    def encrypted(self) -> bool:
        return self.protocol.endswith("s")

    @property
    def host(self) -> str:
        """With its port, if the address has one."""
        return self._parts["host"]

    @property
    def endpoint(self) -> tuple[str, int]:
        name, port = re.findall(r"^\[?(.*?)\]?(?::(\d+))?$", self.host)[0]
        return name.lower(), int(port or _USUAL_PORTS[self.protocol])

    @property
    def login(self) -> str:
        """The user name and password before the host, if there are any."""
        return self._parts["login"] or ""

    @property
    def resource(self) -> str:
        """The path and the query."""
        return self._parts["resource"]

    @property
    def may_hold_secret(self) -> bool:
        return "@" in self.address or bool(_SECRET.search(unquote(self.resource)))

    def moved(self, protocol: str, host: str) -> str:
        """The same address on another host."""
        return f"{protocol}://{self.login}{host}{self.resource}"

    @property
    def _parts(self) -> re.Match[str]:
        parts = _PARTS.match(self.address)
        assert parts is not None
        return parts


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


def no_picture(source: Source) -> SourceError:
    """For a source that opens, but has no first frame."""
    if isinstance(source, Camera):
        return camera_error(source)
    return SourceError(f"{source.title} holds no video that FaceLens can read.")


def missing_file(path: Path) -> SourceError:
    """It may be an address without its protocol, so the error stops where a password could begin."""
    first_missing = next((each for each in reversed(path.parents) if not os.path.lexists(each)), path)
    harmless = re.match(r"[^?#@=&;:]*(:\d{1,5}$)?", first_missing.name)
    assert harmless is not None
    if first_missing == path and harmless[0] == path.name:
        return SourceError(f"{path} does not exist.")
    shown = first_missing.parent / (harmless[0] + "…" * (harmless[0] != first_missing.name))
    return SourceError(f"{shown} does not exist. {_BEGINNINGS}")
