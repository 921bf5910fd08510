"""The library, models and risk that every workflow works with."""

from functools import partial
from pathlib import Path

from facelens.archive.index import FeatureIndex
from facelens.archive.suggestions import Suggester
from facelens.attendance.glimpses import Glimpses
from facelens.compute.device import choose_device
from facelens.compute.folders import default_library, downloaded_models
from facelens.errors import UsageError
from facelens.features.models import Models
from facelens.library.database import Library, LibraryState
from facelens.methods.base import Method
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.recognition.impostors import DEFAULT_RISK

RISK_LIMITS = (1e-6, 0.5)


class Workspace:
    """Threads may share one. Nothing is loaded or created until it is needed, and nothing is downloaded.

    `models` is a folder of weights; without it, the downloaded ones are used if there are any, and the built-in pair
    otherwise. `risk` is how often a stranger may be given a name.
    """

    def __init__(
        self,
        library: str | Path | None = None,
        models: str | Path | None = None,
        device: str = "auto",
        risk: float = DEFAULT_RISK,
    ) -> None:
        if not RISK_LIMITS[0] <= risk <= RISK_LIMITS[1]:
            raise UsageError(f"The risk lies between {RISK_LIMITS[0]:f} and {RISK_LIMITS[1]}; 0.01 is 1 in 100.")
        self.library = Library(Path(library).expanduser() if library else default_library())
        self.models_folder = Path(models).expanduser() if models else None
        self.index = FeatureIndex(self.library, partial(_load_models, self.models_folder, device), risk)
        self.suggester = Suggester(self.index)
        self.glimpses = Glimpses()

    @property
    def models(self) -> Models:
        return self.index.models

    @property
    def risk(self) -> float:
        return self.index.risk

    @property
    def library_folder(self) -> Path:
        return self.library.folder

    def library_state(self) -> LibraryState:
        return self.library.state()

    def known_names(self, choice: str | MethodChoice = DEFAULT_METHOD) -> tuple[str, ...]:
        """The people whom a method can name."""
        return self.index.recognizer(choice).names

    def method(self, choice: str | MethodChoice = DEFAULT_METHOD) -> Method:
        return self.index.method(choice)


def _load_models(folder: Path | None, device: str) -> Models:
    folder = folder or (downloaded_models() if downloaded_models().is_dir() else None)
    return Models.load(folder, choose_device(device))
