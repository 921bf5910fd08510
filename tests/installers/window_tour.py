"""The installed window, worked from outside with the keyboard. What it saves and exports shows that each tab worked."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

from tests.installers.command_line import PATIENCE_SECONDS, PEOPLE, SUBJECT


@contextmanager
def virtual_screen():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


class Window:
    def __init__(self, process, display, output):
        self._process, self._display, self._output = process, display, output

    def wait(self, what, found, pause=0.5):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (result := found()):
            assert self._process.poll() is None, f"The window closed before there was {what}."
            assert time.monotonic() < deadline, f"There was never {what}."
            time.sleep(pause)
        return result

    def focus(self, title="^FaceLens$"):
        """There is no window manager to do it."""
        found = self.wait(f"a window called {title}", lambda: self._find(title), pause=0.02)
        self._xdotool("windowfocus", "--sync", found[0])

    def shows(self, title):
        return bool(self._find(title))

    def press(self, *keys):
        for key in keys:
            self._xdotool("key", key)
            self.settle()

    def choose(self, title, path):
        """Answer a file dialog with a path inside the samples' folder."""
        self.focus(title)
        self.settle()
        self._xdotool("type", "--delay", "30", f"~/samples/{path}")
        self._xdotool("key", "Return")
        self.wait(f"an end to {title}", lambda: not self._find(title))
        self.focus()
        self.settle()

    def quit(self):
        self._xdotool("key", "ctrl+q")
        return self._process.wait(PATIENCE_SECONDS)

    def settle(self):
        """Until the program has been nearly idle for half a second."""

        def idle():
            before = self._ticks()
            time.sleep(0.5)
            return self._ticks() - before <= 2

        self.wait("a pause in its work", idle, pause=0)

    def photograph(self, name):
        ImageGrab.grab(xdisplay=self._display).save(self._output / f"{name}.png")

    def _ticks(self):
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return sum(map(int, fields[11:13]))

    def _find(self, title):
        return self._xdotool("search", "--onlyvisible", "--name", title).split()

    def _xdotool(self, *arguments):
        environment = {**os.environ, "DISPLAY": self._display}
        return subprocess.run(["xdotool", *arguments], env=environment, capture_output=True, text=True).stdout


@contextmanager
def _opened(facelens, display, output, log):
    with (output / log).open("w") as messages:
        started = time.monotonic()
        process = facelens.start(stderr=messages)
        window = Window(process, display, output)
        try:
            window.focus()
            print(f"The window showed after {time.monotonic() - started:.2f} s", flush=True)
            window.settle()
            yield window
            assert window.quit() == 0, f"It ended with status {process.returncode}."
        except BaseException:
            window.photograph("failure")
            raise
        finally:
            process.kill()
    assert "Traceback" not in (text := (output / log).read_text()), text


def tour(facelens, display, output):
    with _opened(facelens, display, output, "first-start.log") as window:
        window.photograph("0-first-start")
        for number, visit in enumerate((_gallery, _identify, _live, _matches, _training), 1):
            print(f"Working in {visit.__name__[1:].title()}", flush=True)
            window.press(f"ctrl+{number}")
            visit(window, facelens)
            window.photograph(f"{number}-{visit.__name__[1:]}")


def reopen(facelens, display, output):
    with _opened(facelens, display, output, "portable.log") as window:
        window.press("ctrl+1")
        window.photograph("6-portable")


def _gallery(window, facelens):
    # The first start's fourth button adds a folder of people.
    window.press(*["Tab"] * 4, "space")
    if window.shows("The face models"):
        window.focus("The face models")
        window.press("shift+Tab", "space")
    window.choose("Choose a folder", "people")
    assert {each["name"]: each["faces"] for each in facelens.records("people")} == dict.fromkeys(PEOPLE, 5)


def _identify(window, facelens):
    window.press("ctrl+o")
    window.choose("Open photos", "photos/probe.heic")
    (result,) = json.loads(_export(window, facelens, "identified.json", place=3))
    assert [face["name"] for face in result["faces"]] == [SUBJECT], result


def _live(window, facelens):
    window.press("ctrl+o")
    window.choose("Open a video", "video.mp4")
    seen = window.wait("a sighting", lambda: [each["name"] for each in facelens.records("register") if each["present"]])
    assert seen == [SUBJECT]
    window.press("alt+2")
    assert f"{SUBJECT},present" in _export(window, facelens, "register.csv", place=1)


def _matches(window, facelens):
    for photo in ("photos/probe.png", f"people/{SUBJECT}/1.pgm"):
        window.press("ctrl+o")
        window.choose("Open photos", photo)
    assert "same person" in _export(window, facelens, "why.html", place=1)
    window.press("alt+2")
    assert len(_export(window, facelens, "matches.csv", place=3).splitlines()) > 10


def _training(window, facelens):
    window.press("ctrl+Return")
    assert len(facelens.records("trained")) == 1
    assert len(_export(window, facelens, "curves.csv", place=2).splitlines()) > 10


def _export(window, facelens, name, place):
    """`place` is the entry's, in the Export menu."""
    window.press("ctrl+e", *["Down"] * place, "Return")
    window.choose("Export|CSV|Report", name)
    window.wait(name, (facelens.folder / name).exists)
    return (facelens.folder / name).read_text(encoding="utf-8-sig")
