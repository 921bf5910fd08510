"""How soon the window shows, its longest stall in each job, and its memory: python -m tests.benchmarks.window"""

import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from facelens_ui.cli import tune_process
from tests.support.data import SHARED, sface_replica

FIRST_PAINT = """
import os, sys, time
from facelens_ui.cli import main
from facelens_ui.window import MainWindow
MainWindow.paintEvent = lambda *_: (print(time.time(), flush=True), os._exit(0))
main()
"""


def seconds_to_show(library):
    start = time.time()
    command = [sys.executable, "-c", FIRST_PAINT, "--library", library, "--models", sface_replica()]
    return float(subprocess.run(command, capture_output=True, check=True).stdout) - start


def main(scratch):
    os.environ.update(XDG_CONFIG_HOME=str(scratch))
    tune_process()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    print(f"The window shows after {min(seconds_to_show(scratch / 'library') for _ in range(4)):.2f} s")

    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from facelens_ui.launch import application, shorten_collections
    from facelens_ui.preferences import Preferences
    from facelens_ui.window import MainWindow
    from tests.benchmarks.phone_photos import phone_photos
    from tests.support.ui import click, drop

    application()
    window = MainWindow(Preferences(str(scratch / "library"), str(sface_replica())))
    window.show()
    shorten_collections()

    def watch(title, start):
        """A timer that should fire every 5 ms, from the job's start until no job has run for a moment."""
        start()
        loop, ticks, busy = QEventLoop(), [time.perf_counter()], [time.perf_counter()]

        def tick():
            ticks.append(time.perf_counter())
            if not window.context.jobs.idle:
                busy[0] = ticks[-1]
            elif ticks[-1] - busy[0] > 0.4:
                loop.quit()

        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        loop.exec()
        timer.stop()
        gaps = [later - earlier for earlier, later in itertools.pairwise(ticks)]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"{title}: {busy[0] - ticks[0]:.1f} s, longest stall {1000 * max(gaps):.0f} ms, "
            f"{sum(gap > 0.05 for gap in gaps)} over 50 ms, peak so far {peak:.0f} MB",
            flush=True,
        )

    data = SHARED / "data"
    watch("Loading the models", lambda: None)
    watch("Importing ORL", lambda: drop(window, data / "orl"))
    if "--quick" not in sys.argv:
        watch("Importing LFW", lambda: drop(window, data / "lfw"))
    window.show_tab("Identify")
    watch("Identifying scenes", lambda: drop(window, data / "scenes"))
    large = phone_photos(10)
    watch("Identifying 12 MP photos", lambda: drop(window, *large))
    training = window.show_tab("Training")
    watch("Choosing ORL to train on", lambda: drop(window, data / "orl"))
    watch("Training pca-scg", lambda: click(training, "Train"))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
