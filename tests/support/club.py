"""A club's week at two doors. Ada always comes, Bob never does, Hans is once nearly missed, and Wanda walks in."""

from dataclasses import replace

from PIL import Image, ImageOps

from facelens.workflows.enroll import enroll
from facelens.workflows.watch import WatchOptions, watch
from facelens.workflows.workspace import Workspace
from tests.support.clips import Actor, Clip, swaying
from tests.support.data import SHARED

PEOPLE = {"Ada": 4, "Bob": 21, "Hans": 7}
WANDA = 13
# Not the second photo, which the actors show, if the weights at hand can do without it.
ENROLLED = (1, 3) if SHARED.is_dir() else (1, 2)
SHEET = [
    ["Name", "2026-03-02", "2026-03-04", "2026-03-06", "Came", "Hours"],
    ["Ada", "18:00–19:30", "18:00–19:45", "18:05", "3 of 3", "3:15"],
    ["Bob", "absent", "absent", "absent", "0 of 3", ""],
    ["Hans", "18:00–19:30", "18:00", "absent", "2 of 3", "1:30"],
    ["Wanda (guest)", "", "", "18:05", "1 of 1", ""],
    ["Present", "2 of 3", "2 of 3", "2 of 4", "", ""],
]


def compose_week(orl, folder, models):
    """Fills `folder` with a `roster` of photos and the `recordings`."""
    for part in ("roster", "recordings"):
        (folder / part).mkdir()
    for name, person in PEOPLE.items():
        for number in ENROLLED:
            # An actor who showed the very photo that was enrolled would be taken for a picture.
            with Image.open(orl / f"s{person}" / f"{number}.pgm") as photo:
                (ImageOps.mirror(photo) if number == 2 else photo).save(folder / "roster" / f"{name} ({number}).pgm")
    trial = Workspace(folder / "trial", models)
    enroll(trial, folder / "roster", names_from_files=True)
    ada, hans, wanda = Actor(4, swaying(90, 96)), Actor(7, swaying(326, 96)), Actor(WANDA, swaying(326, 96))
    casts = {
        "front 2026-03-02 18.00.00": [ada, hans],
        "back 2026-03-02 19.30.00": [ada, hans],
        "front 2026-03-04 18.00.00": [ada, _nearly(trial, orl, ada, hans, folder / "trial.mp4")],
        "back 2026-03-04 19.45.00": [ada],
        "back 2026-03-06 18.05.00": [ada, wanda],
    }
    for extra, (name, cast) in enumerate(casts.items()):
        Clip(orl, cast, 1.4 + 0.2 * extra, rate=5).save(folder / "recordings" / f"{name}.mp4")
    return folder


def _nearly(workspace, orl, beside, actor, path):
    """The actor in as much disguise as makes a near miss."""
    low, high = 0.0, 1.0
    for _ in range(9):
        disguised = replace(actor, disguise=(30, (low + high) / 2))
        Clip(orl, [beside, disguised], 1.8, rate=5).save(path)
        seen = [each for each in watch(workspace, path, options=WatchOptions(keep=False)) if each.name != "Ada"]
        if any(each.name for each in seen):
            low = (low + high) / 2
        elif any(each.maybe == "Hans" for each in seen):
            return disguised
        else:
            high = (low + high) / 2
    raise AssertionError("No disguise gives a near miss.")
