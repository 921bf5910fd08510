"""Getting the models, and a window that cannot open."""

import json
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import facelens
from facelens.compute.catalogue import default_models
from facelens.compute.folders import cache_folder, downloaded_models, settings_folder
from facelens.features.models import Models
from facelens.workflows.records import Kind
from facelens.workflows.review import piles
from facelens_ui import launch
from facelens_ui.cli.app import run
from facelens_ui.settings_dialog import SettingsDialog
from tests.support.data import SHARED, dlib_weights, needs_shared
from tests.support.hub import pretend, serving
from tests.support.library import copy_photos
from tests.support.people_folders import people_folder
from tests.support.pictures import group_photo
from tests.support.ui import drop, visible_text
from tests.support.user import User

YUNET, SFACE = (model.file for model in default_models())


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("FACELENS_HOME", str(tmp_path / "facelens"))
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    return tmp_path


@pytest.fixture
def first_start(qtbot, open_window, monkeypatch):
    return lambda: User(qtbot, open_window(models=""), monkeypatch)


@pytest.fixture
def replica(monkeypatch):
    """replica(name, path) puts a small embedder there, which passes for the publisher's file of that name."""

    def write(name, path):
        data = (SHARED / "models" / (YUNET if name == YUNET else "mobilefacenet.onnx")).read_bytes()
        pretend(monkeypatch, {name: data})
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    return write


def test_a_failed_download_names_the_files_and_only_the_right_ones_are_taken_by_a_drop(
    first_start, monkeypatch, home, orl
):
    with serving(monkeypatch, {YUNET: b"detector", SFACE: b"embedder"}) as hub:
        user = first_start()
        user.click("Choose a folder")
        assert "like conditions" in visible_text(user.dialog) and hub.requests == []
        hub.fault = "refused"
        user.click("Download")
    assert all(each in visible_text(user.dialog) for each in ("403", YUNET, SFACE, "https://huggingface.co/opencv/"))
    (home / SFACE).write_bytes(b"an error page")
    drop(user.dialog, home / SFACE)
    user.wait()
    assert "hash differs" in visible_text(user.dialog) and user.window.context.workspace.models.built_in
    user.will_choose(copy_photos(orl, home / "photos", [1], [1]))
    drop(user.dialog, shutil.copy(dlib_weights(), home / "weights (1).dat"))
    user.wait()
    assert user.window.context.workspace.models.embedder.title == "dlib ResNet"
    assert "Scanned 1 photo" in visible_text(user.tab)


@needs_shared
def test_the_first_start_downloads_with_consent_and_goes_on(first_start, monkeypatch):
    sources = {YUNET: YUNET, SFACE: "mobilefacenet.onnx"}
    with serving(monkeypatch, {name: (SHARED / "models" / own).read_bytes() for name, own in sources.items()}) as hub:
        user = first_start()
        assert "will ask before it downloads" in visible_text(user.tab)
        assert visible_text(user.window.banner) == ""
        user.click("Compare two faces")
        assert hub.requests == []
        user.click("Download")
    assert not user.window.context.workspace.models.built_in
    assert type(user.window.current_tab).__name__ == "MatchesTab"


def test_whoever_does_without_the_models_is_offered_them_later(first_start):
    user = first_start()
    user.click("Compare two faces")
    user.click("Go on without them")
    assert "like conditions" in visible_text(user.window.banner)
    user.click("Get the face models…")
    assert "Download the face models?" in visible_text(user.dialog)


def test_a_scan_without_the_models_says_so_and_is_finished_when_they_come(first_start, orl, home, qtbot):
    (home / "photos").mkdir()
    for person in (1, 2, 5):
        for number in (1, 2, 3):
            group_photo(
                home / "photos" / f"{person}{number}.jpg", [(orl / f"s{person}" / f"{number}.pgm", 60, 80, 1.5)]
            )
    user = first_start()
    user.tab.adder.scan([home / "photos"])
    qtbot.waitUntil(lambda: "Grouping needs the face models" in visible_text(user.tab), timeout=60_000)
    qtbot.waitUntil(lambda: any(pile.note for pile in piles(user.window.context.workspace)), timeout=60_000)
    user.window.watcher.timer.setInterval(0)
    user.drop(dlib_weights())

    def grouped():
        found = piles(user.window.context.workspace)
        return any(pile.kind is Kind.GROUP for pile in found) and not any(pile.note for pile in found)

    qtbot.waitUntil(grouped, timeout=60_000)


@needs_shared
def test_another_programs_weights_are_offered_and_used_only_once_chosen(first_start, replica, home):
    replica(YUNET, home / ".local/share/digikam/facesengine" / YUNET)
    original = replica("w600k_r50.onnx", home / ".insightface/models/buffalo_l/w600k_r50.onnx")
    user = first_start()
    user.click("Get them now")
    assert "which InsightFace has on this computer" in visible_text(user.dialog)
    user.will_answer("Cancel")
    user.click("Use InsightFace R50")
    assert user.window.context.workspace.models.built_in and not downloaded_models().exists()
    user.will_answer("Use it")
    user.click("Use InsightFace R50")
    models = user.window.context.workspace.models
    assert (models.detector.title, models.embedder.title) == ("YuNet", "InsightFace R50") and original.exists()


@needs_shared
@pytest.mark.parametrize(
    ("name", "title"),
    [("w600k_r50.onnx", "InsightFace R50"), ("w600k_mbf.onnx", "InsightFace MBF"), ("glintr100.onnx", "AuraFace")],
)
def test_a_known_embedder_needs_no_description_whatever_it_is_called(name, title, replica, home, orl_face):
    models = Models.load(replica(name, home / "own" / "mine.onnx").parent)
    assert (models.embedder.title, models.embedder.feed.mean, models.embedder.feed.std) == (
        title,
        (127.5,) * 3,
        (127.5,) * 3,
    )
    ada, again, bob = models.embedder.embed([orl_face(1, 1), orl_face(1, 3), orl_face(2, 1)])
    assert ada @ again > ada @ bob + 0.3


def test_the_models_page_changes_the_embedder_and_checks_it(first_start, orl, home, workspace):
    facelens.enroll(workspace, people_folder(orl, home / "people", [1, 2, 5], [1, 2, 3]))
    user = first_start()
    user.window.open_settings()
    user.window.findChild(SettingsDialog).pages.setCurrentIndex(1)
    user.wait()
    assert "Non-commercial" in visible_text(user.dialog)
    user.click("Use dlib ResNet")
    assert "Embedder: dlib ResNet. Licence: Public domain." in visible_text(user.dialog)
    user.click("Check on my photos")
    assert "Of 9 faces of 3 people, dlib ResNet named" in visible_text(user.dialog)


def test_the_command_line_lists_uses_and_checks_models_and_never_downloads_insightface(capsys, orl, home, workspace):
    def command(*arguments):
        status = run(["--library", str(home / "library"), "models", *arguments])
        return status, *capsys.readouterr()

    people = people_folder(orl, home / "people", [1, 2, 5], [1, 2, 3])
    facelens.enroll(workspace, people)
    facelens.enroll(workspace, orl / "s2" / "4.pgm", "s1", sure=True)
    offers = {each["name"]: each for each in map(json.loads, command("--available", "--json")[1].splitlines())}
    assert (offers["dlib ResNet"]["program"], offers["dlib ResNet"]["in_use"]) == ("face_recognition", False)
    status, _, message = command("--use", "r50")
    assert (status, "does not download" in message) == (1, True)
    assert "dlib ResNet" in command("--use", "dlib")[1]
    found = json.loads(command("--check", "--json")[1])
    assert found["faces"] == 10 and found["named"] >= 6 and found["misnamed"] >= 1


def test_damaged_settings_give_a_dialog_a_log_and_a_way_on(themed, monkeypatch):
    def answer():
        told.append((box := QApplication.activeModalWidget()).text())
        next(each for each in box.buttons() if "usual settings" in each.text()).click()

    told = []
    settings_folder().mkdir(parents=True)
    (settings_folder() / "settings.json").write_text("{")
    assert run([]) == 1 and "JSONDecodeError" in (cache_folder() / "start.log").read_text("utf-8")
    monkeypatch.setenv("QT_QPA_PLATFORM", "minimal")
    monkeypatch.setattr(launch, "open_window", lambda preferences: 0)
    QTimer.singleShot(0, answer)
    assert run([]) == 0 and "settings.json cannot be read" in told[0]
