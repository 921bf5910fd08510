"""The settings that the window and the command line share."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from facelens.compute.folders import settings_folder
from facelens.errors import FaceLensError
from facelens.files import atomic_path

if TYPE_CHECKING:
    from facelens.workflows.workspace import Workspace


class DamagedSettings(FaceLensError):
    """The file of settings cannot be read."""


@dataclass(frozen=True)
class Preferences:
    """An empty folder means the usual one."""

    library: str = ""
    models: str = ""
    device: str = "auto"
    risk: float = 0.01

    @classmethod
    def load(cls) -> "Preferences":
        try:
            saved = json.loads(_file().read_bytes())
            return cls(**{key: type(usual)(saved.get(key, usual)) for key, usual in asdict(cls()).items()})
        except FileNotFoundError:
            return cls()
        except (OSError, ValueError, TypeError, AttributeError) as error:
            # Falling back would quietly open another library.
            raise DamagedSettings(f"The settings in {_file()} cannot be read ({error}). Mend or delete it.") from error

    def save(self) -> None:
        _file().parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(_file()) as scratch:
            scratch.write_text(json.dumps(asdict(self), indent=2), "utf-8")

    def workspace(self) -> "Workspace":
        from facelens.workflows.workspace import Workspace

        return Workspace(self.library, self.models, self.device, self.risk)


def set_aside_settings() -> None:
    _file().replace(_file().with_suffix(".damaged"))


def _file() -> Path:
    return settings_folder() / "settings.json"
