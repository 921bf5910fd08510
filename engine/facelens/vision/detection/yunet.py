"""The YuNet network: pixels in, detections out."""

import math
from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from facelens.compute.device import Device
from facelens.compute.model_files import ModelFile
from facelens.compute.runtime import load_network
from facelens.vision.faces import Detection

_STRIDES = (8, 16, 32)
_SAME_FACE_OVERLAP = 0.3
_X_AND_Y = np.arange(14) % 2


class YuNet:
    """Finds faces of about 10 to 300 pixels that are within 30° of upright."""

    def __init__(self, file: ModelFile, device: Device) -> None:
        def build() -> bytes:
            from facelens.compute.graphs import yunet_graph

            return yunet_graph(file.path)

        self._network = load_network(file.path, f"yunet-2-{file.digest[:32]}", build, device)

    def detect(self, pixels: np.ndarray, floor: float) -> list[Detection]:
        """The faces in RGB `pixels` with a confidence of at least `floor`, the most confident first."""
        (cells,), grid = self._run([pixels])
        # The confidence is the geometric mean of two sigmoids, so neither can be under its square.
        hopeful = np.nonzero(np.minimum(cells[0], cells[1]) >= math.log(floor**2 / (1 - floor**2)))[0]
        rows = _decode(cells[:, hopeful], grid[:, hopeful]).T
        kept = cv2.dnn.NMSBoxes(rows[:, 1:5].astype(float), rows[:, 0], floor, _SAME_FACE_OVERLAP)
        return [_detection(rows[index]) for index in kept]

    def central(self, crops: Sequence[np.ndarray], floor: float = 0.2) -> list[Detection | None]:
        """For square crops of one size, the face in the middle of each.

        Several cells of the network's grid see one face, and their mean is steadier than the best of them.
        """
        side = crops[0].shape[0]
        rows = _decode(*self._run(crops))
        off_centre = np.abs(rows[:, 1:3] + rows[:, 3:5] / 2 - side / 2).max(axis=1)
        confidence = rows[:, 0] * ((off_centre < 0.18 * side) & (rows[:, 4] > 0.25 * side) & (rows[:, 0] >= floor))
        weights = confidence[..., None] ** 8
        means = (rows @ weights)[..., 0] / (weights.sum(axis=1) + 1e-30)
        means[:, 0] = confidence.max(axis=1)
        return [_detection(mean) if mean[0] else None for mean in means]

    def _run(self, pictures: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """The network's (pictures, 16, cells), and the grid that they lie on."""
        height, width = pictures[0].shape[:2]
        batch = np.zeros((len(pictures), 3, -(-height // 32) * 32, -(-width // 32) * 32), np.float32)
        for planes, picture in zip(batch, pictures, strict=True):
            planes[2, :height, :width], planes[1, :height, :width], planes[0, :height, :width] = cv2.split(picture)
        return self._network(batch)[0], _grid(*batch.shape[2:])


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
