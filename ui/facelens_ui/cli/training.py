"""train, trained, evaluate and reproduce."""

from pathlib import Path
from typing import Annotated

import typer

from facelens.errors import UsageError
from facelens_ui.cli.options import (
    JsonOption,
    PresetOption,
    SeedOption,
    SetOption,
    check_output,
    check_plot,
    key_and_value,
    library_workspace,
    method_choice,
    ready_workspace,
)
from facelens_ui.cli.output import print_json, print_table, progress_bar, say
from facelens_ui.phrases import count

commands = typer.Typer()

_PEOPLE = "A folder with a sub-folder of photos for each person."


@commands.command()
def train(
    context: typer.Context,
    method: Annotated[str, typer.Argument(help="pca-scg, ensemble-cnn, sr-cnn or occlusion-net.")],
    folder: Annotated[Path | None, typer.Argument(readable=False, help=f"{_PEOPLE} The library by default.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the curves as PNG or SVG.")] = None,
    preset: PresetOption = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Train a method, for “identify --method” to use."""
    from facelens.workflows import train as workflow

    choice = method_choice(method, preset, settings, seed)
    workflow.require_trainable(method)
    check_plot(plot, folder)
    workspace = ready_workspace(context)
    with progress_bar() as progress:
        training = workflow.train(workspace, choice, folder, progress)
    chosen = f"{method} --preset {preset}" if preset else method
    for note in training.notes:
        say(note)
    if as_json:
        print_json(training.as_json())
    elif training.saved:
        data = f"{count(training.faces, 'face')} of {training.people} people"
        print(f"Trained {method} on {data} in {training.seconds:.1f} s. Use it with “identify --method {chosen}”.")
        if training.outlook:
            print(training.outlook.words)
    if plot:
        from facelens_ui.figures.curves import save_error_curve

        save_error_curve(training, plot)
    if not training.saved:
        command = f"facelens trained --delete {method} --preset {preset or 'default'}"
        say(f"To use this run all the same, first delete that model with “{command}”.")
        raise typer.Exit(1)


@commands.command()
def trained(
    context: typer.Context,
    delete: Annotated[str | None, typer.Option(metavar="METHOD", help="Delete this method's models first.")] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="Delete only the model of this preset.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the trained models."""
    from facelens.workflows.train import delete_model, saved_models

    workspace = library_workspace(context)
    if delete:
        delete_model(workspace, delete, preset)
    elif preset:
        raise UsageError("--preset goes with --delete.")
    models = saved_models(workspace)
    if as_json:
        for model in models:
            print_json(model.as_json())
    elif models:
        rows = [
            (
                model.choice.name,
                model.choice.preset or "default",
                model.folder or "the library",
                model.people,
                model.faces,
                f"{model.outlook.named:.0%}" if model.outlook else "",
                f"{model.trained:%Y-%m-%d %H:%M}",
                model.outdated,
            )
            for model in models
        ]
        print_table(["Method", "Preset", "Trained on", "People", "Faces", "Would name", "When", "Out of date"], rows)
    else:
        print("There are no trained models. Make one with “facelens train METHOD”.")


@commands.command()
def evaluate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(readable=False, help=_PEOPLE)],
    methods: Annotated[
        list[str] | None, typer.Option("--method", metavar="M", help="Repeat it, or use commas, to compare methods.")
    ] = None,
    pairs: Annotated[Path | None, typer.Option(metavar="FILE", help="Judge these pairs, listed as LFW's are.")] = None,
    enroll_per_person: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Enrol N photos of each person, and probe with the rest.")
    ] = None,
    repeats: Annotated[int, typer.Option(metavar="R", min=1, help="Average over R seeded splits.")] = 1,
    strangers: Annotated[int, typer.Option(metavar="N", min=0, help="Leave N people out, as strangers.")] = 0,
    first: Annotated[bool, typer.Option("--first", help="Enrol the first photos, not ones drawn by lot.")] = False,
    occlude: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND", help="Also test covered probes: sunglasses, scarf, mask, hand, object, block[:PERCENT]."
        ),
    ] = None,
    sweep: Annotated[str | None, typer.Option(metavar="KEY=A,B,C", help="Try each value of a setting.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a self-contained HTML report.")] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the figures as CSV.")] = None,
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="Write every plot as PNG.")] = None,
    preset: PresetOption = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Measure methods on labelled photos. The library is neither used nor changed."""
    from facelens.evaluation import protocols
    from facelens.evaluation.configurations import configuration_choices
    from facelens.evaluation.dataset import Dataset
    from facelens.evaluation.occlusions import occlusions
    from facelens.evaluation.splits import SplitPlan
    from facelens_ui.figures.evaluation import results_table, write_evaluation_csv

    if (pairs is None) == (enroll_per_person is None):
        raise UsageError("Give either --pairs FILE or --enroll-per-person N.")
    if pairs and (repeats > 1 or strangers or first):
        raise UsageError("--repeats, --strangers and --first go with --enroll-per-person, not with --pairs.")
    plan = SplitPlan(enroll_per_person or 1, repeats, strangers, seed, first)
    swept = None
    if sweep:
        key, values = key_and_value("--sweep", sweep)
        swept = key, _listed([values]) or [values]
    chosen = dict(key_and_value("--set", each) for each in settings or [])
    choices = configuration_choices(_listed(methods or ["embedding"]), preset, chosen, seed, swept)
    alterations = occlusions(_listed(occlude or []))
    check_output(report, (".html", ".htm"))
    check_output(csv, (".csv",), pairs)

    workspace = ready_workspace(context)
    configurations = [workspace.method(choice) for choice in choices]
    with progress_bar() as progress:
        if pairs:
            dataset, listed = protocols.load_pairs(workspace.models, folder, pairs)
            evaluation = protocols.evaluate_pairs(dataset, listed, configurations, alterations, progress)
        else:
            dataset = Dataset.from_folder(workspace.models, folder)
            evaluation = protocols.evaluate_splits(dataset, configurations, plan, alterations, workspace.risk, progress)
    for note in evaluation.notes:
        say(note)
    if as_json:
        for result in evaluation.results:
            print_json(result.summary())
    else:
        print(f"{evaluation.protocol}.")
        print_table(*results_table(evaluation))
    if csv:
        write_evaluation_csv(csv, evaluation)
    if report or plots:
        from facelens_ui.figures.report import case_pictures, write_plots, write_report

        # Both write a step at a time, so that the window can draw in between.
        if report:
            list(write_report(evaluation, case_pictures(evaluation), report))
        if plots:
            list(write_plots(evaluation, plots))


@commands.command()
def reproduce(
    context: typer.Context,
    data: Annotated[
        Path | None,
        typer.Argument(
            readable=False,
            help="A folder that holds any of orl, yale, jaffe, lfw, mfr2 and families. By default, the sample faces.",
        ),
    ] = None,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")] = Path("output/reproduce"),
    papers: Annotated[
        list[str] | None, typer.Option("--paper", metavar="M", help="Only the paper of this method; may be repeated.")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Run a small part of each experiment.")] = False,
) -> None:
    """Redraw the papers' experiments under their own figure and table numbers."""
    from facelens.evaluation.orl import sample_faces
    from facelens.evaluation.papers import PaperData, run_experiments
    from facelens_ui.figures.papers import QUICK, PaperBook

    sets = PaperData.find(data or sample_faces())
    models = ready_workspace(context).models
    if quick:
        print(QUICK)
    with progress_bar() as progress:
        results = run_experiments(models, sets, _listed(papers or []), quick, progress)
        book = PaperBook(output, quick)
        for result in results:
            print(book.add(result), flush=True)
    print(f"Everything is in {book.index}.")


def _listed(texts: list[str]) -> list[str]:
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]
