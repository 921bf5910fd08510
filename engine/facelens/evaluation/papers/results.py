"""What the experiments work with, and what they give."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from facelens.errors import FaceLensError
from facelens.evaluation.dataset import Dataset
from facelens.explanation.keypoints.pair import PairMatches
from facelens.features.models import Models
from facelens.progress import Progress

Cell = str | int | float


@dataclass(frozen=True)
class FigureOrTable:
    """A paper's figure or table. One without `rows` cannot be reproduced, and `note` says why.

    A `plot` shows each further column against the first. `variant` says which form of the method made it.
    """

    paper: str
    number: str
    title: str
    note: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    plot: Literal["points", "bars", "log"] | None = None
    measure: str = ""
    matches: Sequence[PairMatches] = ()
    variant: str = ""


@dataclass(frozen=True)
class PaperData:
    """Folders with a sub-folder for each person. LFW's also has its `pairs.txt`. `families` are pre-trained on.

    MFR2's also has its `mfr2_labels.txt`.
    """

    orl: Path | None
    yale: Path | None
    lfw: Path | None
    jaffe: Path | None
    families: Path | None
    mfr2: Path | None

    @classmethod
    def find(cls, folder: Path) -> "PaperData":
        """In `folder` or in its sub-folder `data`. The folder may also be one of the data sets itself."""
        if (own := folder.resolve().name.lower()) in cls.__annotations__ and folder.is_dir():
            return cls(*(folder if name == own else None for name in cls.__annotations__))
        found = [
            next((path for path in (folder / name, folder / "data" / name) if path.is_dir()), None)
            for name in cls.__annotations__
        ]
        if not any(found):
            raise FaceLensError(f"{folder} holds none of the folders orl, yale, jaffe, lfw, mfr2 and families.")
        return cls(*found)


@dataclass(frozen=True)
class ExperimentSetup:
    models: Models
    data: PaperData
    quick: bool
    progress: Progress

    def amount(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def people_of(self, folder: Path, quick: int = 10) -> Dataset:
        """Everybody, or for a quick run the first few."""
        dataset = Dataset.from_folder(self.models, folder)
        people = list(dict.fromkeys(dataset.names))[: quick if self.quick else None]
        return Dataset(self.models, [item for item in dataset.items if item.name in people], dataset.title)


def lacking(paper: str, folder: str, *numbers: str) -> list[FigureOrTable]:
    return [FigureOrTable(paper, number, f"Needs {folder}", f"The data has no {folder}.") for number in numbers]


def too_slow(paper: str, number: str, title: str) -> FigureOrTable:
    return FigureOrTable(paper, number, title, "A quick run leaves it out, since it would not have time to learn.")


def percent(share: float | None) -> float:
    assert share is not None
    return round(100 * float(share), 2)
