"""Options that several commands take, and the workspace that they describe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import FaceLensError, ModelError, UsageError
from facelens_ui.cli.output import progress_bar, say
from facelens_ui.phrases import BUILT_IN_LIMITS
from facelens_ui.preferences import Preferences

if TYPE_CHECKING:
    from facelens.methods.registry import MethodChoice
    from facelens.workflows.workspace import Workspace

JsonOption = Annotated[bool, typer.Option("--json", help="Write one JSON object a line.")]
MethodOption = Annotated[str, typer.Option("--method", metavar="M", help="The method; “facelens models” lists them.")]
PresetOption = Annotated[str | None, typer.Option("--preset", metavar="NAME", help="Such as “paper”.")]
SetOption = Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a method's setting.")]
SeedOption = Annotated[int, typer.Option("--seed", min=0, help="The seed of anything random.")]


def method_choice(name: str, preset: str | None, settings: list[str] | None, seed: int) -> "MethodChoice":
    """Checked at once, so that wrong usage is reported before any work or download."""
    from facelens.methods.registry import MethodChoice, method_class

    values = dict(key_and_value("--set", each) for each in settings or [])
    method_class(name).resolve(preset, values)
    return MethodChoice(name, preset, values, seed)


def key_and_value(option: str, text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise UsageError(f"{option} takes KEY=VALUE, not “{text}”.")
    return key.strip(), value


def check_output(path: Path | None, suffixes: tuple[str, ...], *sources: Path | None) -> None:
    """Before the work, which may be long. An output never replaces one of `sources`, or a file inside one."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"The name of {path} should end in {' or '.join(suffixes)}.")
    if path.exists() and any(source and path.resolve().is_relative_to(source.resolve()) for source in sources):
        raise UsageError(f"{path} is part of the input. Choose another name.")
    if not path.parent.is_dir():
        raise FaceLensError(f"There is no folder {path.parent} to write {path.name} in.")


def check_plot(path: Path | None, *sources: Path | None) -> None:
    if path:
        from facelens_ui.exports import check_picture_path

        check_output(path, (".png", ".svg"), *sources)
        check_picture_path(path)


def library_workspace(context: typer.Context) -> "Workspace":
    """For commands that look at no photo, and so need no models."""
    preferences: Preferences = context.obj
    return preferences.workspace()


def ready_workspace(context: typer.Context) -> "Workspace":
    """With its models loaded, and downloaded first unless the user has chosen a folder."""
    from facelens.compute.download import download_models
    from facelens.compute.folders import downloaded_models

    workspace = library_workspace(context)
    if workspace.models_folder is None:
        try:
            with progress_bar() as progress:
                download_models(downloaded_models(), progress)
        except ModelError as error:
            say(f"{error} Carrying on without it. {BUILT_IN_LIMITS * workspace.models.built_in}\n{by_hand()}")
    for note in workspace.models.files.notes:
        say(note)
    return workspace


def by_hand() -> str:
    from facelens.compute.catalogue import default_models

    links = "".join(f"  {model.file} from {model.page}\n" for model in default_models())
    return (
        f"You can fetch the files yourself, and take each in with “facelens models --add FILE”:\n{links}"
        "“facelens models --available” looks for other programs' weights, and --models DIR uses your own."
    )


def warn_if_outdated(workspace: "Workspace", choice: "MethodChoice") -> None:
    if workspace.method(choice).trained:
        from facelens.workflows.train import saved_models

        used = workspace.index.recognizer(choice).method
        for model in saved_models(workspace):
            if (model.choice.name, model.choice.preset) == (used.name, used.preset) and model.outdated:
                say(f"The {choice.name} model is out of date. {model.outdated}")
