"""Every method by name. A method's module is imported when it is first wanted."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field

from facelens.errors import UsageError
from facelens.methods.base import Method
from facelens.methods.settings import Value

DEFAULT_METHOD = "embedding"
DEFAULT_PRESET = "default"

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

    @classmethod
    def of(cls, choice: "str | MethodChoice") -> "MethodChoice":
        """Text is a `key`."""
        if not isinstance(choice, str):
            return choice
        name, _, preset = choice.partition(":")
        return cls(name, preset or None)

    @property
    def key(self) -> str:
        """The method and its preset in one word, such as "pca-scg" or "pca-scg:paper"."""
        return self.name if self.preset in (None, DEFAULT_PRESET) else f"{self.name}:{self.preset}"

    @property
    def title(self) -> str:
        title = method_class(self.name).title
        return title if self.key == self.name else f"{title} ({self.preset})"


def method_names() -> list[str]:
    return list(_METHODS)


def method_class(name: str) -> type[Method]:
    if name not in _METHODS:
        raise UsageError(f"There is no method “{name}”. Choose from {', '.join(_METHODS)}.")
    module, _, attribute = _METHODS[name].partition(":")
    return getattr(importlib.import_module(f"facelens.methods.{module}"), attribute)
