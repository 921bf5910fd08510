"""The YuNet network: pixels in, detections out."""

import math
from functools import lru_cache, partial

import cv2
import numpy as np

from facelens.compute.device import Device
from facelens.compute.model_files import ModelFile
from facelens.compute.runtime import cached_graph, load_network, sample_pictures
from facelens.compute.webgpu.offload import GpuPlan
from facelens.vision.faces import Detection

_STRIDES = (8, 16, 32)
_SAME_FACE_OVERLAP = 0.3
# Small, turned and covered faces are often proposed only faintly.
_FAINTEST = 0.25
_X_AND_Y = np.arange(14) % 2
# A core is done with a smaller picture before the GPU has answered.
_FEWEST_PIXELS_FOR_GPU = 100_000
_GPU_BATCH = 4


class YuNet:
    """Finds faces of about 10 to 300 pixels that are within 30° of upright."""

    turns = (90, 270)

    def __init__(self, file: ModelFile, device: Device) -> None:
        self.identity = f"yunet-{file.digest[:16]}/1"
        self.title = file.title

        def build() -> bytes:
            from facelens.compute.graphs import yunet_graph

            return yunet_graph(file.path)

        key = f"yunet-3-{file.digest[:32]}"
        self._network = load_network(file.path, key, build)
        samples = partial(sample_pictures, 1024, 768)
        self._network.offer_to_gpu(
            device, GpuPlan("Detector", key, partial(cached_graph, key, build), samples, _GPU_BATCH)
        )

    def propose(self, pixels: np.ndarray, faintest: float | None = None) -> list[Detection]:
        return self.detect(pixels, faintest or _FAINTEST)

    def detect(self, pixels: np.ndarray, floor: float) -> list[Detection]:
        """The faces in RGB `pixels` with a confidence of at least `floor`, the most confident first."""
        cells, grid = self._run(pixels)
        # The confidence is the geometric mean of two sigmoids, so neither can be under its square.
        hopeful = np.nonzero(np.minimum(cells[0], cells[1]) >= math.log(floor**2 / (1 - floor**2)))[0]
        if not len(hopeful):
            return []
        rows = _decode(cells[:, hopeful], grid[:, hopeful]).T
        kept = cv2.dnn.NMSBoxes(rows[:, 1:5].astype(float), rows[:, 0], floor, _SAME_FACE_OVERLAP)
        return [_detection(rows[index]) for index in kept]

    def _run(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The network's (16, cells), and the grid that they lie on."""
        height, width = pixels.shape[:2]
        padded = cv2.copyMakeBorder(pixels, 0, -height % _STRIDES[-1], 0, -width % _STRIDES[-1], cv2.BORDER_CONSTANT)
        run = self._network if height * width >= _FEWEST_PIXELS_FOR_GPU else self._network.on_cpu
        return run(padded[None])[0][0], _grid(*padded.shape[:2])


@lru_cache(32)
def _grid(height: int, width: int) -> np.ndarray:
    """(3, cells): each cell's column, row and stride."""
    levels = [(np.indices((height // stride, width // stride)).reshape(2, -1), stride) for stride in _STRIDES]
    return np.hstack([[x, y, np.full_like(x, stride)] for (y, x), stride in levels]).astype(np.float32)


def _decode(cells: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """(..., 16, cells) to (..., 15, cells): the confidence, the box (4) and the landmarks (10)."""
    rows = np.empty_like(cells[..., 1:, :])
    odds = 1 + np.exp(-np.maximum(cells[..., :2, :], -30))
    rows[..., 0, :] = (odds[..., 0, :] * odds[..., 1, :]) ** -0.5
    rows[..., 1:, :] = (cells[..., 2:, :] + grid[_X_AND_Y]) * grid[2]
    rows[..., 3:5, :] = np.exp(cells[..., 4:6, :]) * grid[2]
    rows[..., 1:3, :] -= rows[..., 3:5, :] / 2
    return rows


def _detection(row: np.ndarray) -> Detection:
    confidence, x, y, width, height = row[:5].tolist()
    return Detection((x, y, width, height), row[5:].astype(float).reshape(5, 2), confidence)
