"""The detector, embedder and device in use, which every method and workflow shares."""

from dataclasses import dataclass
from pathlib import Path

from facelens.compute.device import CPU, Device
from facelens.compute.model_files import ModelChoice, choose_models
from facelens.features.embedding import ArcFaceEmbedder, DlibEmbedder, Embedder
from facelens.vision.detection.haar import Haar
from facelens.vision.detection.search import Detector
from facelens.vision.detection.yunet import YuNet


@dataclass(frozen=True)
class Models:
    detector: Detector
    embedder: Embedder
    device: Device
    files: ModelChoice

    @classmethod
    def load(cls, folder: Path | None, device: Device = CPU) -> "Models":
        """The best models in `folder`, and the built-in ones for what it lacks."""
        files = choose_models(folder) if folder else ModelChoice()
        return cls(
            Detector(YuNet(files.detector, device) if files.detector else Haar()),
            _embedder(files, device),
            device,
            files,
        )

    @property
    def built_in(self) -> bool:
        """Whether recognition runs without a pre-trained embedder, which suits only photos taken in like conditions."""
        return self.files.embedder is None


def _embedder(files: ModelChoice, device: Device) -> Embedder:
    if files.embedder:
        return (DlibEmbedder if files.embedder.kind == "dlib" else ArcFaceEmbedder)(files.embedder, device)
    from facelens.features.dense import DenseEmbedder

    return DenseEmbedder()
