"""What works on this computer, and why not."""

import platform
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from facelens import __version__
from facelens.compute.device import find_gpu
from facelens.compute.parallel import CORES
from facelens.errors import DeviceError, FaceLensError
from facelens.library.suggestions import stranger_scores
from facelens.workflows.people import people
from facelens.workflows.workspace import Workspace


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def doctor(workspace: Workspace) -> list[Check]:
    def device() -> str:
        device = workspace.models.device
        for network in device.networks:
            network.start(afresh=True)
        if device.webgpu == "always" and any(network.failed for network in device.networks):
            raise DeviceError(device.status)
        if device.webgpu == "never" or device.networks:
            return device.status
        with suppress(DeviceError):
            return f"{device.status} WebGPU finds {find_gpu()}, but the built-in pair does not use it."
        return device.status

    def models() -> str:
        models = workspace.models
        return " ".join([f"{models.detector.title} and {models.embedder.title}.", *models.files.notes])

    def library() -> str:
        workspace.library.verify()
        everybody = people(workspace)
        return f"{workspace.library.folder}: {len(everybody)} people, {sum(one.faces for one in everybody)} faces"

    def strangers() -> str:
        method = workspace.index.default_method()
        with workspace.library.read() as db:
            scores = stranger_scores(db, method.feature_key)
        known = method.scorer.impostors
        recognizer = workspace.index.recognizer()
        usual = known.threshold(len(recognizer.names), workspace.risk)
        needed = float(np.median(recognizer.thresholds().people)) if recognizer.names else usual
        return (
            f"A name takes a score of {needed:.3f}, where the embedder's own figures ask for {usual:.3f}. "
            f"That rests on the scores of {len(recognizer.names):,} people against each other, "
            f"and of {len(scores):,} pairs of faces that share a photo."
        )

    system = f"FaceLens {__version__}, Python {platform.python_version()}, {platform.platform()}, {CORES} cores"
    return [Check("system", True, system), *map(_run, (device, models, library, strangers))]


def _run(check: Callable[[], str]) -> Check:
    try:
        return Check(check.__name__, True, check())
    except FaceLensError as error:
        return Check(check.__name__, False, str(error))
