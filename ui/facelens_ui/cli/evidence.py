"""compare and why."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facelens.errors import UsageError
from facelens_ui.cli.options import (
    JsonOption,
    MethodOption,
    PresetOption,
    SeedOption,
    SetOption,
    check_output,
    check_plot,
    method_choice,
    ready_workspace,
)
from facelens_ui.cli.output import print_json, print_table, progress_bar
from facelens_ui.phrases import count

if TYPE_CHECKING:
    from facelens.explanation.verdicts import Explanation
    from facelens.workflows.workspace import Workspace

commands = typer.Typer()

PlotOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the evidence as PNG or SVG.")]
ReportOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a report of one page as HTML.")]


@commands.command()
def compare(
    context: typer.Context,
    first: Annotated[Path, typer.Argument(metavar="A", readable=False)],
    second: Annotated[Path, typer.Argument(metavar="B", readable=False)],
    method: MethodOption = "embedding",
    explain: Annotated[bool, typer.Option("--explain", help="Also say how well each part agrees.")] = False,
    plot: PlotOption = None,
    report: ReportOption = None,
    preset: PresetOption = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Say whether two photos show the same person."""
    from facelens.workflows import compare as workflow

    choice = method_choice(method, preset, settings, seed)
    check_plot(plot, first, second)
    check_output(report, (".html",), first, second)
    result = workflow.compare(ready_workspace(context), first, second, choice, bool(explain or plot or report))
    if as_json:
        print_json((result if explain else replace(result, explanation=None)).as_json())
    else:
        evidence = result.comparison
        matches = f", {count(len(evidence.matches), 'match', 'matches')}" if len(evidence.matches) else ""
        verdict = evidence.words
        print(f"{verdict}: score {result.score:.3f}{evidence.needs}{matches}. {evidence.note}".strip())
        if explain and result.explanation:
            _print_evidence(result.explanation, skipping=evidence.note)
    if plot or report:
        from facelens_ui.figures.comparison import save_comparison, save_report

        if plot:
            save_comparison(result, plot)
        if report and result.explanation:
            save_report(result.explanation, report)


@commands.command()
def why(
    context: typer.Context,
    photo: Annotated[Path, typer.Argument(readable=False)],
    name: Annotated[str | None, typer.Option(help="The person to ask about; the likeliest unless set.")] = None,
    face: Annotated[int, typer.Option(min=1, help="Which of the photo's faces, as identify lists them.")] = 1,
    method: MethodOption = "embedding",
    all_methods: Annotated[
        bool, typer.Option("--all-methods", help="Set every method's answer, rank and time side by side.")
    ] = False,
    plot: PlotOption = None,
    report: ReportOption = None,
    preset: PresetOption = None,
    settings: SetOption = None,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Explain why a face gets a name, or none."""
    from facelens.workflows.explain import explain

    if all_methods:
        if method != "embedding" or plot or report or preset or settings:
            raise UsageError("--all-methods goes with --face, --name and --json only.")
        return _print_opinions(ready_workspace(context), photo, name, face, as_json)
    choice = method_choice(method, preset, settings, seed)
    check_plot(plot, photo)
    check_output(report, (".html",), photo)
    explanation = explain(ready_workspace(context), photo, name, choice, face)
    if as_json:
        print_json(explanation.as_json())
    else:
        print(f"{explanation.headline}.")
        _print_evidence(explanation)
        if rival := explanation.runner_up:
            print(f"The runner-up is {rival.name}, who scores {explanation.runner_up_score:.3f}.")
    if plot or report:
        from facelens_ui.figures.comparison import save_explanation, save_report

        for path, save in ((plot, save_explanation), (report, save_report)):
            if path:
                save(explanation, path)


def _print_opinions(workspace: "Workspace", photo: Path, name: str | None, face: int, as_json: bool) -> None:
    from facelens.workflows.opinions import ask_all_methods
    from facelens_ui.figures.opinions import answer_of, rank_of, time_of

    with progress_bar() as progress:
        opinions = ask_all_methods(workspace, photo, name, face, progress)
    if as_json:
        for opinion in opinions:
            print_json(opinion.as_json())
        return
    sought = next((each.sought for each in opinions if each.sought), None)
    rows = [(each.choice.title, answer_of(each), rank_of(each), time_of(each)) for each in opinions]
    print_table(["Method", "Answer", f"Rank of {sought}" if sought else "Rank", "Time"], rows)


def _print_evidence(explanation: "Explanation", skipping: str = "") -> None:
    if sentences := [each for each in explanation.sentences if each != skipping]:
        print(" ".join(sentences))
    if steps := explanation.evidence.steps:
        for step in steps:
            if step.shares:
                print(f"{step.title}: {', '.join(f'{label} {step.reading(label)}' for label in step.shares)}.")
    elif parts := explanation.parts:
        shares = ["" if part.agreement is None else f"{part.agreement:.2f}" for part in parts]
        print_table(["Part", "Agreement", ""], [(p.name, s, p.words) for p, s in zip(parts, shares, strict=True)])
