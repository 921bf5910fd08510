"""Make the manual's pictures from ORL faces, by using the window: python -m scripts.screenshots MODELS [FOLDER]

FACELENS_DARK=1 gives the dark theme, and QT_SCALE_FACTOR=2 double density.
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


def wait(window: MainWindow, seconds: float = 0.5) -> None:
    """For `seconds`, and until no job has run for a moment."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.005)
        if not window.context.jobs.idle:
            end = max(end, time.monotonic() + 0.3)


def fill_register(workspace: facelens.Workspace, orl: Path, folder: Path) -> None:
    compose_fortnight(orl, folder)
    for source in ("members.csv", "photos"):
        facelens.import_members(workspace, "Juniors", folder / source)
    facelens.add_weekly(workspace, "Juniors", [0, 2], clock(18), clock(19, 30))
    facelens.add_meeting(workspace, "Juniors", date(2026, 3, 6), clock(22), clock(0, 30))
    list(facelens.watch(workspace, sorted((folder / "recordings").iterdir())))
    facelens.tick(workspace, "Di Novak", date(2026, 3, 2), status="excused", note="Dentist")


def show_a_life(window: MainWindow, orl: Path, scratch: Path) -> None:
    """The ORL faces were all taken within two years, so the dates are invented."""
    window.context.apply(replace(window.context.preferences, library=str(scratch / "life")))
    workspace = window.context.workspace
    album = scratch / "Album"
    album.mkdir()
    for number in range(1, 11):
        for company in ((), (21,), (21, 10))[: 2 + number % 2]:
            faces = [orl / f"s{person}" / f"{number}.pgm" for person in (5, *company)]
            picture = Image.new("RGB", (184 * len(faces), 224))
            for place, face in enumerate(faces):
                picture.paste(Image.open(face).resize((184, 224)), (184 * place, 0))
            picture.save(album / f"{1984 + number}-06-14 {len(faces)}.png")
    facelens.scan(workspace, album)
    for name, pile in zip(("Ben", "Carl", "Dora"), piles(workspace), strict=False):
        facelens.name_faces(workspace, pile.faces, name)
        facelens.set_favourite(workspace, name)
    facelens.set_birthday(workspace, "Ben", "1969-05-03")
    window.context.library_edited()
    window.context.search_asked.emit([person_term("Ben")])
    window.context.search_ended.emit()


def main(models: str, output: Path, scratch: Path) -> None:
    os.environ["FACELENS_HOME"] = str(scratch)
    orl, preferences = unpack_orl(scratch / "orl"), Preferences(str(scratch / "library"), models)
    enrol_samples(preferences.workspace(), orl)
    apply_theme(application(), dark=bool(os.environ.get("FACELENS_DARK")))
    window = MainWindow(preferences)
    window.showNormal()
    window.resize(1280, 720)
    output.mkdir(parents=True, exist_ok=True)

    def save(name: str, seconds: float = 0.5) -> None:
        wait(window, seconds)
        window.grab().save(str(output / f"{name}.png"))

    save("gallery")
    show_a_life(window, orl, scratch)
    save("person")
    window.context.apply(preferences)
    others = [orl / f"s{person}" / "8.pgm" for person in (3, 7, 36, 14, 19, 24, 32)]
    window.show_tab("Identify").open_files([group_picture(orl, scratch / "group.png"), *others])
    save("identify")
    window.show_tab("Identify").open_files([orl / "s22" / "7.pgm"])
    wait(window)
    click(window, "Why Person 22?")
    save("why")
    matches = window.show_tab("Matches")
    matches.open_files([orl / "s22" / "1.pgm", orl / "s22" / "2.pgm"])
    matches.pages.setCurrentIndex(1)
    save("matches")
    training = window.show_tab("Training")
    wait(window)
    click(training, "Train")
    save("training")
    people = ((5, 0, 0), (21, 0.5, 20), (35, 1, 0), (10, 1.5, 0))
    actors = [
        Actor(person, swaying(170 + 310 * place, 360), start, angle=angle, photo=7, scale=2.4)
        for place, (person, start, angle) in enumerate(people)
    ]
    window.show_tab("Live").open_files([Clip(orl, actors, 12, (1280, 720), 10).save(scratch / "club.avi")])
    save("live", 4)
    click(window, "Stop")
    wait(window, 1)
    window.context.apply(Preferences(str(scratch / "club"), models))
    fill_register(window.context.workspace, orl, scratch / "week")
    live = window.show_tab("Live")
    wait(window)
    live.show_list("Juniors")
    live.list.register.period.go_to(date(2026, 3, 2))
    wait(window)
    live.list.register.sheet.setCurrentIndex(live.list.register.sheet.cells.index(3, 3))
    live.list.register.open_cell()
    window.toast.clear()
    save("register", 1)
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(sys.argv[2] if len(sys.argv) > 2 else "docs/images"), Path(folder))
