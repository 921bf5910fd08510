"""A comparison or an explanation as a file: a picture, or a report of one page. Neither needs a display."""

from datetime import date
from pathlib import Path

from facelens import __version__
from facelens.explanation.keypoints.pair import FacePair, PairMatches
from facelens.explanation.verdicts import Explanation
from facelens.methods.keypoints.base import KeypointMethod
from facelens.methods.msift import Msift
from facelens.workflows.compare import ComparedFaces
from facelens_ui.figures.correlations import CorrelationDrawing
from facelens_ui.figures.drawing import drawing_image, save_drawing
from facelens_ui.figures.match_row import Layers
from facelens_ui.figures.matches import MatchDrawing
from facelens_ui.figures.page import Page
from facelens_ui.figures.trained_explanation import explanation_drawing
from facelens_ui.launch import application


def match_drawing(matches: PairMatches, layers: Layers) -> MatchDrawing:
    return CorrelationDrawing(matches, layers) if isinstance(matches.method, Msift) else MatchDrawing([matches], layers)


def save_comparison(result: ComparedFaces, path: Path) -> None:
    """A keypoint method's matches, or any other method's explanation."""
    application()
    if isinstance(result.method, KeypointMethod):
        save_drawing(match_drawing(FacePair(result.first, result.second).match(result.method), Layers()), path)
    else:
        assert result.explanation is not None
        save_explanation(result.explanation, path)


def save_explanation(explanation: Explanation, path: Path) -> None:
    application()
    save_drawing(explanation_drawing(explanation), path)


def save_report(explanation: Explanation, path: Path) -> None:
    """With all that it takes to repeat the comparison."""
    application()
    method = explanation.method
    rarity = explanation.rarity
    page = Page(explanation.headline)
    page.picture(drawing_image(explanation_drawing(explanation)), " ".join(explanation.sentences), "wide")
    if parts := explanation.parts:
        shares = [part.words if part.agreement is None else f"{part.agreement:.2f}" for part in parts]
        page.table(["Part", *(part.name.capitalize() for part in parts)], [["Agreement, from 0 to 1", *shares]])

    models = method.models
    faces = (("Left face", explanation.subject), ("Right face", explanation.other))
    files = [(title, each.path or "No file", each.digest) for title, each in faces if each]
    for title, name, file in (
        ("Detector", models.detector.title, models.files.detector),
        ("Embedder", models.embedder.title, models.files.embedder),
    ):
        files.append((title, f"{name}, {file.path.name}" if file else name, file.digest if file else ""))
    page.table(["", "File", "SHA-256"], files)

    settings = ", ".join(f"{key}={value}" for key, value in method.settings.items()) or "none"
    risk = f" Risk: {rarity.risk:g}." if rarity else ""
    page.paragraph(f"Method: {method.title}. Preset: {method.preset or 'default'}. Settings: {settings}.{risk}")
    page.paragraph(f"FaceLens {__version__}, {date.today()}. A likeness is evidence, and no proof of who someone is.")
    page.save(path)
