"""The window on a library of 2,000 people and 100,000 faces, three in ten of them unnamed.

python -m tests.benchmarks.large_library FOLDER

The library is built in FOLDER unless it is there. Its vectors are synthetic, and its crops are LFW's, repeated.
Each run erases two of its people.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

FACES, PEOPLE, CONFIRMATIONS = 100_000, 2000, 6
MODELS = Path(__file__).resolve().parents[3] / "shared/models"


def build(folder):
    from dataclasses import replace

    from facelens.library.answers import name_faces
    from facelens.library.faces import FoundBy, add_face
    from facelens.library.history import editing
    from facelens.library.photo_files import PhotoFile, PhotoRecord
    from facelens.library.photos import add_photo, mark_scanned
    from facelens.vision.photos import read_photo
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
            file = PhotoFile(folder / f"{index}.jpg", "")
            photo = add_photo(edit.db, PhotoRecord(f"{index:064}", (250, 250), None, file))
            mark_scanned(edit.db, photo, workspace.models.detector.identity)
            named = label < PEOPLE and (index % 6 < 5 or not owned[label])
            face = replace(real[index % len(real)], features={key: features})
            number = add_face(edit.db, photo, face, FoundBy.SCAN)
            if named:
                owned[label].append(number)
        for person, faces in owned.items():
            name_faces(edit, faces, f"Person {person}")
    refresh_suggestions(workspace)


def peak():
    """Of this program alone: getrusage would count the process that built the library and started it."""
    (line,) = (line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith("VmHWM"))
    return f"peak {int(line.split()[1]) / 1024:,.0f} MB"


def measure(folder):
    started = time.perf_counter()
    from facelens_ui.launch import application

    app = application()
    from facelens.workflows.people import undo
    from facelens_ui.preferences import Preferences
    from facelens_ui.window import MainWindow

    window = MainWindow(Preferences(library=str(folder), models=str(MODELS)))
    window.show()
    tab = window.show_tab("Gallery")

    def wait(condition):
        """The most CPU time that the window's thread took over one turn of its loop."""
        longest = 0.0
        while not condition():
            before = time.thread_time()
            app.processEvents()
            longest = max(longest, time.thread_time() - before)
            time.sleep(0.002)
        return longest

    def timed(title, action, condition):
        wall, cpu, own = time.perf_counter(), time.process_time(), time.thread_time()
        action()
        longest = max(time.thread_time() - own, wait(condition))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{title}: {wall:.2f} s, {cpu:.2f} s of CPU, longest stall {1000 * longest:.0f} ms, {peak()}")

    def scroll(title, grid, count=None):
        bar, frames = grid.verticalScrollBar(), []
        for step in range(100):
            before = time.thread_time()
            bar.setValue(bar.maximum() * step // 99)
            app.processEvents()
            frames.append(time.thread_time() - before)
            time.sleep(0.016)
        count = count or len(grid.tiles)
        print(f"Scrolling {count:,} {title}: the slowest of 100 frames took {1000 * max(frames):.0f} ms")

    def idle():
        return window.context.jobs.idle

    wait(lambda: tab.people.grid.tiles)
    print(f"People shown: {time.perf_counter() - started:.2f} s, {time.process_time():.2f} s of CPU")
    scroll("people", tab.people.grid)
    timed("A person's faces", lambda: tab.desk.show_person.emit("Person 0"), lambda: tab.person.grid.tiles)
    scroll("faces", tab.person.grid)
    timed("Photos", lambda: tab.desk.show_photos.emit([]), lambda: tab.photos.grid.photos)
    scroll("photos", tab.photos.grid, len(tab.photos.grid.photos))
    timed("Review", tab.desk.show_review.emit, lambda: tab.review.grid.tiles)
    timed("Its sorting and checks", lambda: None, idle)
    scroll("groups", tab.review.list)
    for number in range(1, CONFIRMATIONS + 1):
        tab.review.field.setText(tab.review.list.tiles[0].title.rstrip("?"))
        timed(f"Confirmation {number}, with its new suggestions", partial(tab.review.grid.entered.emit, None), idle)
    window.close()
    for _ in range(CONFIRMATIONS):
        undo(window.context.workspace)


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
        wall, cpu = time.perf_counter(), time.process_time()
        forget(workspace, name)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"Erasing a person, with suggestions {suggestions}: {wall:.2f} s, {cpu:.2f} s of CPU")


if __name__ == "__main__":
    library = Path(sys.argv[1]).resolve()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if library.exists():
        with tempfile.TemporaryDirectory() as os.environ["XDG_CONFIG_HOME"]:
            measure(library)
        erase(library)
    else:
        build(library)
        subprocess.run([sys.executable, "-m", __spec__.name, library], check=True)
