"""The window on a library of 2,000 people and 100,000 dated photos, each with one face, three in ten of them unnamed.

python -m tests.benchmarks.large_library FOLDER [--keep]

The library is built in FOLDER unless it is there. Its vectors are synthetic, and its crops are LFW's, repeated.
Each run erases two of its people, unless you pass --keep.
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from unittest.mock import patch

from facelens_ui.cli import tune_process

FACES, PEOPLE, CONFIRMATIONS = 100_000, 2000, 6
MODELS = Path(__file__).resolve().parents[3] / "shared/models"


def build(folder):
    from dataclasses import replace

    from facelens.dates import DateSource, Dating, PartialDate
    from facelens.library.answers import name_faces
    from facelens.library.faces import FoundBy, add_face
    from facelens.library.history import editing
    from facelens.library.photo_files import PhotoFile, PhotoRecord
    from facelens.library.photos import add_photo, mark_scanned
    from facelens.vision.photos import read_photo
    from facelens.workflows.people import set_birthday
    from facelens.workflows.review import refresh_suggestions
    from facelens.workflows.workspace import Workspace
    from tests.benchmarks.grouping import synthetic_faces
    from tests.support.vectors import as_features

    workspace = Workspace(folder, MODELS)
    paths = sorted((MODELS.parent / "data/lfw").glob("*/*.jpg"))[:100]
    real = workspace.index.pack([workspace.models.detector.find(read_photo(path))[0] for path in paths])
    vectors, labels = synthetic_faces(FACES, 0.15)
    owned = {person: [] for person in range(PEOPLE)}
    key = workspace.method().feature_key
    with editing(workspace.library, "Build") as edit:
        for index, (features, label) in enumerate(zip(as_features(vectors), labels.tolist(), strict=True)):
            taken = datetime(2000, 1, 1) + timedelta(hours=2.2 * (index * 7919 % FACES))
            file = PhotoFile(folder / f"{taken:%Y/%Y-%m Album %W}" / f"{index}.jpg", "")
            dating = Dating(PartialDate.of(taken), DateSource.METADATA)
            size = ((400, 300), (300, 400), (450, 300))[index % 3]
            photo = add_photo(edit.db, PhotoRecord(f"{index:064}", size, dating, file))
            mark_scanned(edit.db, photo, workspace.models.detector.identity)
            named = label < PEOPLE and (index % 6 < 5 or not owned[label])
            face = replace(real[index % len(real)], features={key: features})
            number = add_face(edit.db, photo, face, FoundBy.SCAN)
            if named:
                owned[label].append(number)
        for person, faces in owned.items():
            name_faces(edit, faces, f"Person {person}")
    set_birthday(workspace, "Person 0", "1999-12-01")
    refresh_suggestions(workspace)


def peak():
    """Of this program alone: getrusage would count the process that built the library and started it."""
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return f"peak {int(line.split()[1]) / 1024:,.0f} MB"


def measure(folder):
    started = time.perf_counter()
    from facelens_ui.launch import application, shorten_collections

    app = application()
    from facelens.workflows.people import undo
    from facelens_ui.preferences import Preferences
    from facelens_ui.search.terms import age_term, folder_term, person_term, without_term
    from facelens_ui.window import MainWindow

    window = MainWindow(Preferences(library=str(folder), models=str(MODELS)))
    window.showNormal()
    window.resize(1440, 900)
    tab = window.show_tab("Gallery")
    shorten_collections()
    stopwatch = Stopwatch(app, lambda: window.context.jobs.idle)
    timed = stopwatch.timed

    stopwatch.wait(lambda: tab.people.grid.tiles)
    print(f"People shown: {time.perf_counter() - started:.2f} s, {time.process_time():.2f} s of CPU")
    print(f"Until the groups and the models have loaded too: {stopwatch.stall()}")
    stopwatch.scroll("people", tab.people.grid)

    def photos_shown():
        return tab.page.browser.view.places.rows

    timed("The largest person", partial(tab.desk.show_person.emit, "Person 0"), photos_shown)
    timed("Their faces", partial(tab.person.parts.setCurrentIndex, 1), lambda: tab.person.faces.grid.tiles)
    stopwatch.scroll(f"{len(tab.person.faces.grid.tiles):,} faces", tab.person.faces.grid)
    timed("Photos", tab.side_bar.pages[1].click, photos_shown)
    stopwatch.scroll("photos", tab.photos.browser.view)
    timed("The viewer", partial(tab.photos.browser.view.opened.emit, 50_000), lambda: tab.viewer.scene)
    timed("Back from it", partial(tab.viewer.closed.emit, 50_000), photos_shown)
    for terms in ([person_term("Person 0"), age_term(5)], [without_term("Person 0")], [folder_term("Album 07")]):
        timed(f"Searching for {[term.title for term in terms]}", partial(tab.desk.search, *terms), photos_shown)
    timed("People", tab.side_bar.pages[0].click, lambda: tab.people.grid.tiles)
    timed("Review", tab.side_bar.pages[2].click, lambda: tab.review.stage.spotlight.scene)
    timed("The rest", partial(tab.review.sections.setCurrentIndex, 2), lambda: tab.review.grid.tiles)
    tab.review.sections.setCurrentIndex(0)
    for number in range(1, CONFIRMATIONS + 1):
        tab.review.field.setText(tab.review.queue.current.name or f"New {number}")
        timed(f"Answer {number}, with its new suggestions", tab.review.card.accepted.emit, stopwatch.idle)
    window.close()
    for _ in range(CONFIRMATIONS):
        undo(window.context.workspace)


class Stopwatch:
    """A stall is one turn of the window's loop. By the clock, it includes waiting for another thread's Python."""

    def __init__(self, app, idle):
        self.app = app
        self.idle = idle
        self.longest = (0.0, 0.0)

    def turn(self, action=None):
        wall = time.perf_counter()
        cpu = time.thread_time()
        if action:
            action()
        else:
            time.sleep(0.001)
            self.app.processEvents()
        spent = (time.perf_counter() - wall, time.thread_time() - cpu)
        self.longest = tuple(map(max, self.longest, spent))

    def wait(self, condition):
        self.turn()
        while not condition():
            self.turn()

    def stall(self):
        """The longest since this was last asked, once the work in the background has ended."""
        self.wait(self.idle)
        wall, cpu = self.longest
        self.longest = (0.0, 0.0)
        return f"longest stall {1000 * wall:.0f} ms, {1000 * cpu:.0f} ms of CPU"

    def timed(self, title, action, condition):
        wall = time.perf_counter()
        cpu = time.process_time()
        self.turn(action)
        self.wait(condition)
        times = f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU"
        print(f"{title}: {times}; {self.stall()}; {peak()}", flush=True)

    def scroll(self, title, view):
        bar = view.verticalScrollBar()
        for step in range(100):
            bar.setValue(bar.maximum() * step // 99)
            self.turn()
            time.sleep(0.016)
        print(f"Scrolling {title}: {self.stall()}")


def erase(folder):
    """As `facelens forget` does it, with nothing in memory."""
    from facelens.workflows.erase import forget
    from facelens.workflows.people import people
    from facelens.workflows.review import refresh_suggestions
    from facelens.workflows.workspace import Workspace

    refresh_suggestions(Workspace(folder, MODELS))
    # The first erasure leaves the suggestions out of date for the second.
    for suggestions in ("up to date", "out of date"):
        workspace = Workspace(folder, MODELS)
        name = people(workspace)[-1].name
        library = workspace.library
        checking = seconds(library.verify)
        with patch.object(library, "compact"):
            erasing = seconds(partial(forget, workspace, name))
        print(f"Erasing a person, with suggestions {suggestions}: {erasing}")
        print(f"Checking the file for that: {checking}. Compacting it: {seconds(library.compact)}")


def seconds(work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.2f} s of CPU"


if __name__ == "__main__":
    library = Path(sys.argv[1]).resolve()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    tune_process()
    if library.exists():
        with tempfile.TemporaryDirectory() as os.environ["XDG_CONFIG_HOME"]:
            measure(library)
        if "--keep" not in sys.argv:
            erase(library)
    else:
        build(library)
        subprocess.run([sys.executable, "-m", __spec__.name, *sys.argv[1:]], check=True)
