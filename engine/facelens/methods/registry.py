"""Every method by name. A method's module is imported when it is first wanted."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from facelens.errors import UsageError
from facelens.methods.base import Method
from facelens.methods.settings import Value

DEFAULT_METHOD = "embedding"

_METHODS = {
    "embedding": "embedding:Embedding",
    "sift": "keypoints:Sift",
    "sift-ritf": "keypoints:SiftRitf",
    "msift": "msift:Msift",
    "pca-scg": "pca_scg:PcaScg",
    "ensemble-cnn": "ensemble_cnn:EnsembleCnn",
    "sr-cnn": "sr_cnn:SrCnn",
    "occlusion-net": "occlusion_net:OcclusionNet",
}


@dataclass(frozen=True)
class MethodChoice:
    name: str = DEFAULT_METHOD
    preset: str | None = None
    settings: Mapping[str, Value] = field(default_factory=dict)
    seed: int = 0


def method_names() -> list[str]:
    return list(_METHODS)


def method_class(name: str) -> type[Method]:
    if name not in _METHODS:
        raise UsageError(f"There is no method “{name}”. Choose from {', '.join(_METHODS)}.")
    module, _, attribute = _METHODS[name].partition(":")
    return getattr(importlib.import_module(f"facelens.methods.{module}"), attribute)
