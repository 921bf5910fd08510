"""FaceLens on sample faces, for someone with no photos at hand."""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from facelens.evaluation.orl import unpack_orl
from facelens.features.occluders import occlude
from facelens.vision.detection.refinement import with_reading
from facelens.workflows.compare import compare, faces_in
from facelens.workflows.enroll import enroll_each
from facelens.workflows.identify import identify
from facelens.workflows.train import train
from facelens.workflows.workspace import Workspace
from facelens_ui.cli.output import progress_bar
from facelens_ui.display import display_problem
from facelens_ui.launch import application, open_window
from facelens_ui.preferences import Preferences

PEOPLE = range(1, 31)
STRANGERS = range(31, 41)
ENROLLED_PHOTOS = range(1, 6)
GROUP = (1, 5, 33, 10, 12, 21, 26, 38, 28, 30, 15, 35)


def run_demo(preferences: Preferences, output: Path) -> int:
    """The user's own library is not touched."""
    with tempfile.TemporaryDirectory(prefix="facelens-demo-", ignore_cleanup_errors=True) as scratch:
        orl = unpack_orl(Path(scratch, "orl"))
        preferences = replace(preferences, library=str(Path(scratch, "library")))
        workspace = preferences.workspace()
        models = workspace.models
        print(f"ORL faces (Samaria and Harter), with {models.detector.title} and {models.embedder.title}")
        enrol_samples(workspace, orl)
        probes = _identify_the_rest(workspace, orl)
        output.mkdir(parents=True, exist_ok=True)
        group = group_picture(orl, Path(scratch, "group.png"))
        windowless = display_problem() is not None
        application(offscreen=windowless)
        _save_pictures(workspace, orl, group, output)
        return 0 if windowless else open_window(preferences, [group, *probes[::5]])


def enrol_samples(workspace: Workspace, orl: Path) -> None:
    photos = [(orl / f"s{person}" / f"{n}.pgm", f"Person {person}") for person in PEOPLE for n in ENROLLED_PHOTOS]
    with progress_bar() as progress:
        added = [each.name for each in enroll_each(workspace, photos, progress) if each.added]
    print(f"Enrolled {len(set(added))} people from {len(added)} photos.")


def group_picture(orl: Path, path: Path) -> Path:
    """Photos that were not enrolled, of nine known people and three strangers."""
    sheet = Image.new("RGB", (4 * 270 + 40, 3 * 270 + 10), (46, 48, 52))
    for place, person in enumerate(GROUP):
        with Image.open(orl / f"s{person}" / "7.pgm") as photo:
            sheet.paste(photo.resize((184, 224)), (63 + place % 4 * 270, 20 + place // 4 * 270))
    sheet.save(path)
    return path


def _identify_the_rest(workspace: Workspace, orl: Path) -> list[Path]:
    others = [p for person in PEOPLE for p in (orl / f"s{person}").iterdir() if int(p.stem) not in ENROLLED_PHOTOS]
    strangers = [photo for person in STRANGERS for photo in (orl / f"s{person}").iterdir()]
    for title, photos in (("Their other photos", others), ("Photos of ten strangers", strangers)):
        with progress_bar() as progress:
            results = identify(workspace, photos, progress=progress)
        names = [result.faces[0].name if result.faces else None for result in results]
        tally = Counter(
            "unknown" if name is None else "right" if name == f"Person {photo.parent.name[1:]}" else "wrong"
            for name, photo in zip(names, photos, strict=True)
        )
        print(f"{title} ({len(photos)}): {tally['right']} right, {tally['wrong']} wrong, {tally['unknown']} unknown")
    return others + strangers


def _save_pictures(workspace: Workspace, orl: Path, group: Path, output: Path) -> None:
    from facelens_ui.figures.annotated import save_annotated
    from facelens_ui.figures.comparison import save_comparison
    from facelens_ui.figures.cover import save_cover_map
    from facelens_ui.figures.curves import save_error_curve

    first = orl / "s26" / "1.pgm"
    second = orl / "s26" / "3.pgm"
    masked = with_reading(occlude(faces_in(workspace, first).faces[0], "mask", np.random.default_rng(0)))
    save_annotated(identify(workspace, group)[0], output / "identified.png")
    save_comparison(compare(workspace, first, second, "sift-ritf"), output / "matches.png")
    save_cover_map(masked, output / "occlusion-map.png")
    save_error_curve(train(workspace, "pca-scg"), output / "error-curve.png")
    print(f"Saved identified.png, matches.png, occlusion-map.png and error-curve.png in {output}", flush=True)
