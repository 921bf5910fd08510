"""The methods that a library can be asked with."""

from facelens.library.trained_models import model_presets
from facelens.methods.registry import MethodChoice, method_class, method_names
from facelens.workflows.workspace import Workspace


def method_choices(workspace: Workspace) -> dict[str, bool]:
    """Each method, and after it its models of other presets, by their keys. True for those that can answer now."""
    with workspace.library.read() as db:
        trained = [MethodChoice(*model) for model in model_presets(db)]
    choices = {}
    for name in method_names():
        choices[name] = not method_class(name).trained
        choices |= {model.key: True for model in trained if model.name == name}
    return choices
