"""What is remembered about sources between runs. It holds no password and no file's path."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from facelens.compute.folders import settings_folder
from facelens.errors import FaceLensError
from facelens.files import atomic_path

_changing = threading.Lock()


@dataclass(frozen=True)
class SourceSettings:
    """`saved` sources are by their names, `aspects` by a hash of the source, and trusted `certificates` by their host.

    `labels` are the titles that streams have been given, each with a mark of its stream.
    """

    saved: dict[str, dict[str, Any]] = field(default_factory=dict)
    aspects: dict[str, str] = field(default_factory=dict)
    certificates: dict[str, str] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)


def read_settings() -> SourceSettings:
    try:
        return SourceSettings(**{key: dict(value) for key, value in json.loads(_file().read_bytes()).items()})
    except FileNotFoundError:
        return SourceSettings()
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise FaceLensError(f"The saved sources in {_file()} cannot be read ({error}). Mend or delete it.") from error


@contextmanager
def changing_settings() -> Iterator[SourceSettings]:
    with _changing:
        yield (settings := read_settings())
        _file().parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(_file()) as scratch:
            scratch.write_text(json.dumps(asdict(settings), indent=2), "utf-8")


def _file() -> Path:
    return settings_folder() / "sources.json"
