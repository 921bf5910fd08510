"""Which methods, with which settings, an evaluation compares."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from facelens.errors import UsageError
from facelens.features.models import Models
from facelens.methods.base import Method
from facelens.methods.registry import MethodChoice, method_class
from facelens.methods.settings import Value

Sweep = tuple[str, Sequence[Value]]
"""A setting's key, and the values to try."""


def configuration_choices(
    names: Sequence[str],
    preset: str | None = None,
    settings: Mapping[str, Value] | None = None,
    seed: int = 0,
    sweep: Sweep | None = None,
) -> list[MethodChoice]:
    """The methods called `names`, checked. A preset, a setting or a sweep goes to those of them that have it."""
    classes = [method_class(name) for name in dict.fromkeys(names)]
    # What no method has goes to all, which then say what they do have.
    keys = {option.key for each in classes for option in each.options}
    presets = {name for each in classes for name in each.presets}
    choices = []
    for each in classes:
        own = {
            key: value for key, value in (settings or {}).items() if key in each.resolve(None, {}) or key not in keys
        }
        choices.append(
            MethodChoice(each.name, preset if preset in each.presets or preset not in presets else None, own, seed)
        )
    return swept(choices, sweep)


def swept(choices: Sequence[MethodChoice], sweep: Sweep | None) -> list[MethodChoice]:
    """`choices`, checked. Those that have the setting of `sweep` come once for each of its values."""
    if not choices:
        raise UsageError("Choose at least one method.")
    key, values = sweep or ("", ())
    having = [each for each in choices if key in method_class(each.name).resolve(None, {})] or choices
    found = {}
    for choice in choices:
        variants = [{key: value} for value in values] if sweep and choice in having else [{}]
        for variant in variants:
            settings = {**choice.settings, **variant}
            resolved = method_class(choice.name).resolve(choice.preset, settings)
            found[choice.name, *resolved.values()] = replace(choice, settings=settings)
    return list(found.values())


def configurations(
    models: Models,
    names: Sequence[str],
    preset: str | None = None,
    settings: Mapping[str, Value] | None = None,
    seed: int = 0,
    sweep: Sweep | None = None,
) -> list[Method]:
    """`configuration_choices` as methods."""
    choices = configuration_choices(names, preset, settings, seed, sweep)
    return [method_class(each.name)(models, each.preset, each.settings, each.seed) for each in choices]
