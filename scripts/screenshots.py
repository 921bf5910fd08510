"""Make the manual's pictures from ORL faces, by using the window: python -m scripts.screenshots MODELS [FOLDER]

FACELENS_DARK=1 gives the dark theme, and QT_SCALE_FACTOR=2 double density. The names and dates are invented.
"""

import os
import sys
import tempfile
import time
from dataclasses import replace
from datetime import date
from datetime import time as clock
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication

import facelens
from facelens.evaluation.orl import unpack_orl
from facelens.workflows.review import piles
from facelens_ui.demo import enrol_samples, group_picture
from facelens_ui.launch import application
from facelens_ui.preferences import Preferences
from facelens_ui.search.terms import person_term
from facelens_ui.theme import apply_theme
from facelens_ui.window import MainWindow
from tests.support.clips import Actor, Clip, swaying
from tests.support.fortnight import compose_fortnight
from tests.support.ui import click

# For ORL's people 1 to 30, in their order.
NAMES = (
    *("Adam", "Arthur", "Bruno", "Alex", "Ben", "Colin", "David", "Anna", "Emil", "Dora"),
    *("Felix", "Finn", "George", "Henry", "Ivan", "Jonas", "Karl", "Leo", "Martin", "Nico"),
    *("Carl", "Daniel", "Oscar", "Paul", "Robert", "Simon", "Tom", "Victor", "Walter", "Zeno"),
)
FACE_SIZE = (184, 224)


class PlainClip(Clip):
    """Its wall is dark grey, like the one behind ORL's faces."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._wall[:] = (46, 48, 52)


class Studio:
    """The window, the faces to show in it, and the folder for its pictures."""

    def __init__(self, models: str, output: Path, scratch: Path) -> None:
        self.output = output
        self.scratch = scratch
        self.orl = unpack_orl(scratch / "orl")
        preferences = Preferences(str(scratch / "library"), models)
        workspace = preferences.workspace()
        enrol_samples(workspace, self.orl)
        for number, name in enumerate(NAMES, 1):
            facelens.rename(workspace, f"Person {number}", name)
        self.window = MainWindow(preferences)
        self.window.showNormal()
        self.window.resize(1280, 800)

    def face(self, person: int, photo: int) -> Path:
        return self.orl / f"s{person}" / f"{photo}.pgm"

    def new_library(self, name: str) -> facelens.Workspace:
        context = self.window.context
        context.apply(replace(context.preferences, library=str(self.scratch / name)))
        return context.workspace

    def wait(self, seconds: float = 0.5) -> None:
        """For `seconds`, and until no job has run for a moment."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            QApplication.processEvents()
            time.sleep(0.005)
            if not self.window.context.jobs.idle:
                end = max(end, time.monotonic() + 0.3)

    def save(self, name: str, seconds: float = 1) -> None:
        self.wait(seconds)
        self.window.toast.clear()
        self.window.grab().save(str(self.output / f"{name}.png"))


def show_identify(studio: Studio) -> None:
    others = [studio.face(person, 8) for person in (3, 7, 36, 14, 19, 24, 32)]
    studio.window.show_tab("Identify").open_files([group_picture(studio.orl, studio.scratch / "group.png"), *others])
    studio.save("identify")


def show_matches(studio: Studio) -> None:
    studio.window.show_tab("Identify").open_files([studio.face(22, 7)])
    studio.wait()
    click(studio.window, "Why Daniel?")
    studio.save("why")
    matches = studio.window.show_tab("Matches")
    matches.open_files([studio.face(10, 1), studio.face(10, 10)])
    matches.pages.setCurrentIndex(1)
    studio.wait()
    for _ in range(14):
        click(matches, "Next match")
    studio.save("matches")


def show_training(studio: Studio) -> None:
    training = studio.window.show_tab("Training")
    studio.wait()
    click(training, "Train")
    studio.save("training")


def show_live(studio: Studio) -> None:
    people = ((5, 0, 0), (21, 0.5, 12), (35, 1, 0), (10, 1.5, 0))
    actors = [
        Actor(person, swaying(170 + 310 * place, 360), start, angle=angle, photo=7, scale=2.8)
        for place, (person, start, angle) in enumerate(people)
    ]
    clip = PlainClip(studio.orl, actors, 12, (1280, 720), 10)
    studio.window.show_tab("Live").open_files([clip.save(studio.scratch / "Front door.avi")])
    studio.save("live", 5)
    click(studio.window, "Stop")
    studio.wait(1)


def compose_album(studio: Studio) -> Path:
    """Ten years of person 5, alone and with two friends, and of some others."""
    album = studio.scratch / "Album"
    album.mkdir()
    for year in range(1, 11):
        groups = [(5,), (5, 21), (5, 21, 10)][: 2 + year % 2]
        groups += [(10, 8, 12), (26, 35)][: (year < 10) + (year < 6)]
        for number, people in enumerate(groups):
            picture = Image.new("RGB", (FACE_SIZE[0] * len(people), FACE_SIZE[1]))
            for place, person in enumerate(people):
                picture.paste(Image.open(studio.face(person, year)).resize(FACE_SIZE), (FACE_SIZE[0] * place, 0))
            picture.save(album / f"{1984 + year}-06-{14 + number}.png")
    return album


def show_archive(studio: Studio) -> None:
    workspace = studio.new_library("archive")
    context = studio.window.context
    facelens.scan(workspace, compose_album(studio))
    for name, pile in zip(("Ben", "Carl", "Dora"), piles(workspace), strict=False):
        facelens.name_faces(workspace, pile.faces, name)
        facelens.set_favourite(workspace, name)
    facelens.set_birthday(workspace, "Ben", "1969-05-03")
    context.library_edited()
    context.search_asked.emit([person_term("Ben")])
    context.search_ended.emit()
    studio.save("person")
    click(studio.window, "Review")
    studio.save("review")


def show_register(studio: Studio) -> None:
    workspace = studio.new_library("club")
    folder = compose_fortnight(studio.orl, studio.scratch / "fortnight")
    for source in ("members.csv", "photos"):
        facelens.import_members(workspace, "Juniors", folder / source)
    facelens.add_weekly(workspace, "Juniors", [0, 2], clock(18), clock(19, 30))
    facelens.add_meeting(workspace, "Juniors", date(2026, 3, 6), clock(22), clock(0, 30))
    list(facelens.watch(workspace, sorted((folder / "recordings").iterdir())))
    facelens.tick(workspace, "Di Novak", date(2026, 3, 2), status="excused", note="Dentist")
    live = studio.window.show_tab("Live")
    studio.wait()
    live.show_list("Juniors")
    register = live.list.register
    register.period.go_to(date(2026, 3, 2))
    studio.wait()
    register.sheet.setCurrentIndex(register.sheet.cells.index(3, 3))
    register.open_cell()
    studio.save("register")


def main(models: str, output: Path, scratch: Path) -> None:
    os.environ["FACELENS_HOME"] = str(scratch)
    apply_theme(application(), dark=bool(os.environ.get("FACELENS_DARK")))
    output.mkdir(parents=True, exist_ok=True)
    studio = Studio(models, output, scratch)
    studio.save("gallery")
    for show in (show_identify, show_matches, show_training, show_live, show_archive, show_register):
        show(studio)
    studio.window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2] if len(sys.argv) > 2 else "docs/images"), Path(folder))
