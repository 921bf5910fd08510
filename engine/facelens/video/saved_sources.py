"""Sources that the user has named.

A stream's address is in the system's keyring. Without one, an address that shows no sign of a password is kept with the
settings.
"""

from dataclasses import asdict, replace
from pathlib import Path

from facelens.errors import SourceError, UsageError
from facelens.keyrings import drop_address, keep_address, kept_address
from facelens.names import clean_name
from facelens.video.cameras import Camera
from facelens.video.source_settings import changing_settings, read_settings
from facelens.video.sources import Source, Stream, VideoFile, parse_source


def saved_sources() -> dict[str, str]:
    """Each name, with the camera or host behind it."""
    return {name: str(entry.get("title", "")) for name, entry in sorted(read_settings().saved.items())}


def find_source(source: Source | str | int | Path) -> Source:
    """A saved source by its name, or else what `parse_source` makes of it. The keyring may ask to be unlocked."""
    if not isinstance(source, str) or (entry := read_settings().saved.get(source)) is None:
        return parse_source(source)
    if "camera" in entry:
        return replace(Camera(**entry["camera"]), label=source)
    if not (address := entry.get("address")):
        address = kept_address(source)
    if not address:
        raise SourceError(f"The keyring no longer holds the address of {source}. Save the source again.")
    return replace(Stream.at(address), title=source)


def save_source(name: str, source: Source) -> Source:
    """Returns the source under its new name."""
    if isinstance(source, VideoFile):
        raise UsageError("Only a camera or a stream can be saved as a source.")
    if (name := clean_name(name)).isdecimal() or "://" in name:
        raise UsageError("A source's name cannot be a number or an address.")
    if isinstance(source, Stream):
        entry: dict[str, object] = {"title": Stream.at(source.address).title}
        if not keep_address(name, source.address, source.may_hold_secret):
            entry["address"] = source.address
    else:
        entry = {"title": replace(source, label="").title, "camera": asdict(source)}
    with changing_settings() as settings:
        settings.saved[name] = entry
    return replace(source, title=name) if isinstance(source, Stream) else replace(source, label=name)


def remove_source(name: str) -> None:
    with changing_settings() as settings:
        if name not in settings.saved:
            raise SourceError(f"There is no saved source called “{name}”.")
        if settings.saved.pop(name).keys().isdisjoint({"camera", "address"}):
            drop_address(name)
