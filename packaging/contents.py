"""What goes into an installed build, and what stays out."""

import sys
import tomllib
from fnmatch import fnmatchcase
from functools import cache
from importlib import metadata
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
_PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = _PYPROJECT["project"]
PACKAGES = [ROOT / folder for folder in _PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]]

# Dependencies ask for these, for features that FaceLens does not use.
_UNUSED_DISTRIBUTIONS = {"hf-xet", "networkx", "setuptools"}
_UNUSED_MODULES = [
    *("curses", "readline", "tkinter", "pyqtgraph.opengl"),
    *(f"PySide6.Qt{name}" for name in ("DataVisualization", "Network", "Qml", "Quick", "Sql", "Test", "UiTools")),
]
_UNUSED_FILES = [
    *("torch/test/*", "torch/include/*", "torch/share/*", "torch/lib/*test*", "torch/lib/*aoti_custom_ops*"),
    *("torch/lib/*backend_with_compiler*", "torch/bin/*[tT]est*", "torch/bin/protoc*", "torch/bin/*.ptl"),
    *("torch/bin/upgrader_models/*", "sklearn/datasets/data/*", "sklearn/datasets/images/*", "pywt/data/*.npz"),
    # The Python module has its own copy of the runtime.
    *("*libonnxruntime.so*", "*libonnxruntime.*dylib"),
    "PySide6/*translations/*",
    *(f"PySide6/*plugins/{kind}/*" for kind in ("egldeviceintegrations", "generic", "networkinformation", "tls")),
    *(f"PySide6/*plugins/*q{name}*" for name in ("eglfs", "linuxfb", "minimal", "pdf", "virtualkeyboard", "vk", "vnc")),
    *(f"*Qt6{name}*" for name in ("EglF", "Network", "Pdf", "Qml", "Quick", "VirtualKeyboard")),
]
# Python's own, whose names or features vary between distributions. The rest must match the desktop, so it is theirs.
_CARRIED_SYSTEM_LIBRARIES = ("libpython", "libbz2", "libffi", "liblzma", "libsqlite3")


def own_modules() -> list[str]:
    """Every one, since tabs and methods are imported by name."""
    files = [path.relative_to(package.parent) for package in PACKAGES for path in package.rglob("*.py")]
    return sorted(".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files)


@cache
def runtime_distributions() -> dict[str, metadata.Distribution]:
    """The project's dependencies and theirs, without any of its extras."""
    found: dict[str, metadata.Distribution] = {}
    waiting = _applicable(PROJECT["dependencies"])
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        if name not in found and name not in _UNUSED_DISTRIBUTIONS:
            found[name] = metadata.distribution(name)
            waiting += _applicable(found[name].requires or [])
    return dict(sorted(found.items()))


def _applicable(lines: list[str]) -> list[Requirement]:
    return [need for need in map(Requirement, lines) if not need.marker or need.marker.evaluate({"extra": ""})]


def excluded_modules() -> list[str]:
    """With everything else that is installed, so that no optional import brings in a test package or its weights."""
    allowed = {*runtime_distributions(), PROJECT["name"], "pyinstaller", "pyinstaller-hooks-contrib"}
    owners = metadata.packages_distributions()
    others = {module for module, names in owners.items() if allowed.isdisjoint(map(canonicalize_name, names))}
    return sorted(others - sys.stdlib_module_names) + _UNUSED_MODULES


def is_system_library(source: str) -> bool:
    path = PurePath(source)
    return sys.platform == "linux" and path.parent.name.endswith("-linux-gnu")


def is_wanted(destination: str, source: str) -> bool:
    if is_system_library(source):
        return PurePath(source).name.startswith(_CARRIED_SYSTEM_LIBRARIES)
    if (top := PurePath(destination).parts[0]).endswith(".dist-info"):
        return canonicalize_name(top.partition("-")[0]) in runtime_distributions()
    return not any(fnmatchcase(PurePath(destination).as_posix(), pattern) for pattern in _UNUSED_FILES)
