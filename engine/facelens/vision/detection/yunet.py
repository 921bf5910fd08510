"""The YuNet network: pixels in, detections out."""

import math
from functools import lru_cache

import cv2
import numpy as np

from facelens.compute.device import Device
from facelens.compute.model_files import ModelFile
from facelens.compute.runtime import load_network
from facelens.vision.faces import Detection

_STRIDES = (8, 16, 32)
_SAME_FACE_OVERLAP = 0.3
# Small, turned and covered faces are often proposed only faintly.
_FAINTEST = 0.25
_X_AND_Y = np.arange(14) % 2


class YuNet:
    """Finds faces of about 10 to 300 pixels that are within 30° of upright."""

    turns = (90, 270)

    def __init__(self, file: ModelFile, device: Device) -> None:
        self.identity, self.title = f"yunet-{file.digest[:16]}/1", file.title

        def build() -> bytes:
            from facelens.compute.graphs import yunet_graph

            return yunet_graph(file.path)

        self._network = load_network(file.path, f"yunet-2-{file.digest[:32]}", build, device)

    def propose(self, pixels: np.ndarray) -> list[Detection]:
        return self.detect(pixels, _FAINTEST)

    def detect(self, pixels: np.ndarray, floor: float) -> list[Detection]:
        """The faces in RGB `pixels` with a confidence of at least `floor`, the most confident first."""
        cells, grid = self._run(pixels)
        # The confidence is the geometric mean of two sigmoids, so neither can be under its square.
        hopeful = np.nonzero(np.minimum(cells[0], cells[1]) >= math.log(floor**2 / (1 - floor**2)))[0]
        rows = _decode(cells[:, hopeful], grid[:, hopeful]).T
        kept = cv2.dnn.NMSBoxes(rows[:, 1:5].astype(float), rows[:, 0], floor, _SAME_FACE_OVERLAP)
        return [_detection(rows[index]) for index in kept]

    def _run(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The network's (16, cells), and the grid that they lie on."""
        height, width = pixels.shape[:2]
        planes = np.zeros((3, self._padded(height), self._padded(width)), np.float32)
        planes[2, :height, :width], planes[1, :height, :width], planes[0, :height, :width] = cv2.split(pixels)
        return self._network(planes[None])[0][0], _grid(*planes.shape[1:])

    def _padded(self, length: int) -> int:
        # On a GPU, onnxruntime plans its convolutions anew for each shape, so it gets few.
        return max(256, 1 << (length - 1).bit_length()) if self._network.on_gpu else -(-length // 32) * 32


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
