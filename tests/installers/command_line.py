"""An installed `facelens`, run from a folder of sample photos that is not the checkout."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pillow_heif
import pillow_jxl  # noqa: F401
from PIL import Image

from facelens.evaluation.orl import unpack_orl
from tests.support.clips import Actor, Clip
from tests.support.networks import write_small_embedder
from tests.support.people_folders import people_folder
from tests.support.receiver import Receiver

ROOT = Path(__file__).resolve().parents[2]
PEOPLE = [f"s{number}" for number in range(1, 11)]
# Shown in video.mp4 and photos/.
SUBJECT = "s5"
PATIENCE_SECONDS = 180
# One each for PyWavelets, scikit-learn and torch. Other tests judge accuracy.
_BRIEF_TRAINING = {
    "pca-scg": (),
    "sr-cnn": ("--set", "epochs=1"),
    "ensemble-cnn": ("--set", "epochs=2"),
}


@dataclass
class Installed:
    """`command` starts the program. Paths given to it are relative to `folder`."""

    command: list
    folder: Path

    def start(self, *arguments, **options):
        hidden = ("PYTHON", "FACELENS_", "QT_", "VIRTUAL_ENV")
        environment = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
        return subprocess.Popen([*self.command, *arguments], cwd=self.folder, env=environment, **options)

    def run(self, *arguments, status=0):
        # The input is a pipe too, since in a terminal some commands ask first.
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.start(*arguments, **pipes, encoding="utf-8", errors="replace")
        output, messages = process.communicate()
        assert process.returncode == status and "Traceback" not in messages, (
            f"{arguments} ended with status {process.returncode}:\n{output}{messages}"
        )
        return messages if status else output

    def records(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments, "--json").splitlines()]

    def apart(self):
        """With a library of its own, and the built-in models."""
        return Installed([*self.command, "--library", "library", "--models", "no-models"], self.folder)


def write_samples(folder):
    orl = unpack_orl(folder / "orl")
    people_folder(orl, folder / "people", range(1, len(PEOPLE) + 1), range(1, 6))
    (folder / "photos").mkdir()
    (folder / "no-models").mkdir()
    (folder / "members.csv").write_text(f"Name\n{SUBJECT}\nАнна Петрова\nИван Смирнов\n", "cp1251")
    pillow_heif.register_heif_opener()
    for suffix in ("jpg", "png", "heic", "avif", "webp", "tiff", "jxl"):
        with Image.open(orl / SUBJECT / "6.pgm") as photo:
            photo.convert("RGB").save(folder / "photos" / f"probe.{suffix}", quality=95)
    # An enrolled photo, since the built-in pair is not meant for a new pose against a new background.
    actor = Actor(int(SUBJECT[1:]), (320, 180), photo=1, scale=2)
    Clip(orl, [actor], seconds=4, size=(640, 360), rate=10).save(folder / "video.mp4")
    return folder


def newest(folder, pattern):
    found = sorted(folder.glob(pattern), key=os.path.getmtime)
    assert found, f"There is no {pattern} in {folder}. Run `make installer` first."
    return found[-1]


def check_main_job(facelens):
    print("Enrolling and identifying", flush=True)
    assert not any(each["error"] for each in facelens.records("enroll", "people"))
    names = [[face["name"] for face in each["faces"]] for each in facelens.records("identify", "photos")]
    assert names == [[SUBJECT]] * 7, names


def check_every_part(facelens):
    """After the main job. Each step needs libraries that load on first use, which a frozen build may lack."""
    print("Comparing, watching, training, evaluating and erasing", flush=True)
    for method in ("sift", "sift-ritf", "msift"):
        pair = ("photos/probe.png", "photos/probe.jpg")
        assert facelens.records("compare", *pair, "--method", method, "--plot", "matches.png")[0]["same"], method
    assert SUBJECT in [each["name"] for each in facelens.records("watch", "video.mp4")]
    facelens.run("members", "Club", "--import", "members.csv")
    assert "Анна Петрова" in facelens.run("register", "--list", "Club", "--print", "register.pdf")
    page = (facelens.folder / "register.pdf").read_bytes()
    assert page.startswith(b"%PDF") and b"Inter" in page, "The register is not set in FaceLens's typeface."
    facelens.run("date", "1992", f"people/{SUBJECT}/1.pgm")
    facelens.run("date", "1994", f"people/{SUBJECT}/2.pgm")
    assert len(facelens.records("growing-up", SUBJECT, "--video", "years.mp4")) == 2
    assert len(facelens.records("models", "--available")) > 1
    for method, settings in _BRIEF_TRAINING.items():
        facelens.run("train", method, "--set", "rehearsals=0", *settings, "--plot", "curve.png")
        (result,) = facelens.records("identify", "photos/probe.png", "--method", method)
        assert result["faces"][0]["candidates"][0]["name"] in PEOPLE, (method, result)
    (result,) = facelens.records("evaluate", "people", "--enroll-per-person", "3", "--report", "report.html")
    assert result["rank1"] > 0.8, result
    for name in ("matches.png", "years.mp4", "curve.png", "report.html"):
        assert (facelens.folder / name).stat().st_size > 5000, name
    assert facelens.records("forget", SUBJECT, "--yes")[0]["faces"] == 5
    check_gpu_process(facelens)
    assert "sample faces" in facelens.run("demo", status=1)


def check_gpu_process(facelens):
    """On a GPU it must run a network. Without one, it must say that there is none."""
    print("Starting the GPU's process", flush=True)
    (models := facelens.folder / "small-models").mkdir(exist_ok=True)
    write_small_embedder(models)
    (device,) = (each for each in facelens.records("--models", models.name, "doctor") if each["check"] == "device")
    assert "Embedder: " in device["detail"] and not re.search("crashed|failed|plug-in", device["detail"]), device


def check_download_is_verified(facelens_using):
    """`facelens_using(hub)` is the program with that hub. This one is on loopback, and serves the wrong bytes."""

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(b"not a model")

    print("Downloading from a faulty hub", flush=True)
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        facelens = facelens_using(f"http://127.0.0.1:{server.server_port}")
        assert "hash is wrong" in facelens.run("models", "--download", status=1)
        server.shutdown()


def check_arrivals_are_posted(facelens):
    print("Posting an arrival", flush=True)
    with Receiver() as receiver:
        facelens.run("watch", "video.mp4", "--no-keep", "--post", receiver.address)
    assert receiver.names == [SUBJECT], receiver.posts


def check_window_finds_new_photos(facelens, window):
    """`window` is the program that opens one, on the same library."""
    print("Opening the window, and adding photos to a scanned folder", flush=True)
    (inbox := facelens.folder / "inbox").mkdir()
    facelens.run("scan", "inbox")
    process = window.start(stderr=subprocess.PIPE, errors="replace")
    try:
        # The scan at the start may find the first. Only the system's notice of a change can bring the second.
        for number in (1, 2):
            shutil.copy(facelens.folder / "orl" / "s20" / f"{number}.pgm", inbox)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while facelens.records("folders")[0]["files"] < number:
                assert process.poll() is None, "The window closed."
                assert time.monotonic() < deadline, f"Photo {number} was never found."
                time.sleep(2)
    finally:
        process.kill()
        print(messages := process.communicate()[1], end="")
    assert "Traceback" not in messages
