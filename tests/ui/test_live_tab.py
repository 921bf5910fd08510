import threading
from dataclasses import replace
from datetime import date

import cv2
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from facelens.methods.keypoints.base import KeypointMethod
from facelens.video.cameras import Camera
from facelens.video.sources import Stream
from facelens.video.tracking import Scene
from facelens.workflows.enroll import enroll
from facelens.workflows.identify import identify
from facelens.workflows.people import people
from facelens.workflows.register import register
from facelens.workflows.sightings import assign_sighting
from tests.support.certificates import Certificate
from tests.support.clips import Actor, Clip, enrol_actors, swaying
from tests.support.held import Held
from tests.support.streams import MjpegServer
from tests.support.ui import click, drop, find_button, settle, visible_text

PATIENCE = 30_000


@pytest.fixture
def live(window):
    tab = window.show_tab("Live").watching
    yield tab
    for pane in tab.panes:
        pane.session.join()


@pytest.fixture
def server(orl):
    with MjpegServer(Clip(orl, [Actor(4, swaying(90, 80, reach=3))], 2, (256, 160), 10), "door:s3cret") as server:
        yield server


def names(live):
    view = live.pane and live.pane.picture.view
    return [face.name for face in view.faces if face.decided] if view else []


def connect(live, server):
    click(live, "Network stream…")
    live.sources.address.setText(server.address)
    QTest.keyClick(live.sources.address, Qt.Key.Key_Return)


def test_without_a_camera_it_says_what_to_do(live, monkeypatch, qtbot, window):
    monkeypatch.setattr(cv2.videoio_registry, "enumerateDevices", tuple)
    live.sources.look_for_sources()
    settle(qtbot, window)
    assert live.panes == []
    click(live, "Start the camera")
    assert "No camera was found. Plug one in" in visible_text(live)


def test_a_stream_is_named_logged_lost_and_released(live, server, workspace, orl, qtbot, window, fresh_settings):
    enrol_actors(workspace, orl, 4, 7)
    connect(live, server)
    qtbot.waitUntil(lambda: names(live) == ["s4"] and "frames/s" in visible_text(live), timeout=PATIENCE)
    qtbot.waitUntil(lambda: "s4" in [each.name for each in live.log.sightings.rows], timeout=PATIENCE)
    assert [each.present for each in register(workspace)[date.today()]] == [True, False]

    server.flowing.clear()
    qtbot.waitUntil(lambda: "Reconnecting…" in visible_text(live) and live.pane.picture.stale, timeout=PATIENCE)
    server.flowing.set()
    qtbot.waitUntil(
        lambda: not live.pane.picture.stale and "sent no picture from" in visible_text(live), timeout=PATIENCE
    )
    window.context.apply(replace(window.context.preferences, risk=0.001))
    qtbot.waitUntil(lambda: names(live) == ["s4"], timeout=PATIENCE)
    live.sources.ask_for_stream()
    assert "s3cret" not in live.sources.address.text()
    window.context.state.sync()
    assert "s3cret" not in visible_text(window) + (fresh_settings / "window.ini").read_text()
    click(window, "Stop")
    qtbot.waitUntil(lambda: server.viewers == 0, timeout=PATIENCE)


def test_clicking_an_unknown_face_in_a_mirrored_picture_enrols_it(live, server, workspace, orl, qtbot):
    enroll(workspace, orl / "s7" / "1.pgm", "Bea")
    connect(live, server)
    qtbot.waitUntil(lambda: names(live) == [None], timeout=PATIENCE)
    click(live, "Mirror the picture")
    face = live.pane.picture.transform().map(QPointF(90, 80)).toPoint()
    assert face.x() > live.pane.picture.width() / 2
    QTest.mouseClick(live.pane.picture, Qt.MouseButton.LeftButton, pos=face)
    live.enrolment.name.setText("bea")
    qtbot.waitUntil(find_button(live, "Save and next").isEnabled, timeout=PATIENCE)
    click(live, "Save and next")
    qtbot.waitUntil(lambda: "already someone called Bea" in visible_text(live), timeout=PATIENCE)
    assert [(person.name, person.faces) for person in people(workspace)] == [("Bea", 1)]

    live.enrolment.name.setText("Ada")
    QTest.keyClick(live.enrolment.name, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: names(live) == ["Ada"] and "Next person" in visible_text(live), timeout=PATIENCE)
    click(live, "Other face")
    live.enrolment.name.setText("Cy")
    qtbot.waitUntil(find_button(live, "Save").isEnabled, timeout=PATIENCE)
    click(live, "Save")
    qtbot.waitUntil(lambda: "as Ada. Save again" in visible_text(live), timeout=PATIENCE)
    assert [person.name for person in people(workspace)] == ["Ada", "Bea"]


def test_a_method_that_is_stuck_or_untrained_does_not_stop_the_picture(
    live, server, workspace, orl, qtbot, monkeypatch
):
    enrol_actors(workspace, orl, 4)
    stuck, released, fit = threading.Event(), threading.Event(), KeypointMethod.fit

    def slow_fit(*arguments, **options):
        stuck.set()
        released.wait(60)
        return fit(*arguments, **options)

    monkeypatch.setattr(KeypointMethod, "fit", slow_fit)
    live.methods.setCurrentIndex(live.methods.findData("sift"))
    connect(live, server)
    qtbot.waitUntil(stuck.is_set, timeout=PATIENCE)
    painted = len(live.pane.picture.painted)
    qtbot.waitUntil(
        lambda: len(live.pane.picture.painted) > painted + 5 and bool(live.pane.picture.view.faces), timeout=PATIENCE
    )
    live.methods.setCurrentIndex(live.methods.findData("pca-scg"))
    released.set()
    qtbot.waitUntil(lambda: "train" in live.pane.notice.message.text().lower(), timeout=PATIENCE)
    live.methods.setCurrentIndex(live.methods.findData("embedding"))
    qtbot.waitUntil(lambda: names(live) == ["s4"] and not live.pane.notice.isVisible(), timeout=PATIENCE)


def test_a_dropped_video_pauses_seeks_and_goes_to_identify(live, window, workspace, orl, qtbot, tmp_path):
    enrol_actors(workspace, orl, 4, 7)
    clip = Clip(orl, [Actor(4, (88, 80), end=20), Actor(7, (88, 80), start=20)], 22, (176, 160), rate=2)
    drop(window, clip.save(tmp_path / "clip.mp4"))
    qtbot.waitUntil(lambda: names(live) == ["s4"] and "0:22" in visible_text(live), timeout=PATIENCE)
    click(window, "Show cover")
    QTest.keyClick(live.pane.picture, Qt.Key.Key_Space)
    qtbot.waitUntil(lambda: "Paused" in visible_text(live), timeout=PATIENCE)
    QTest.keyClick(live.pane.transport.slider, Qt.Key.Key_End)
    qtbot.waitUntil(lambda: names(live) == ["s7"], timeout=PATIENCE)
    with qtbot.waitSignal(window.context.show_photo) as shown:
        click(window, "Snapshot")
    assert shown.args[0].size == clip.size
    assert window.current_tab is window.show_tab("Identify")


def test_the_window_closes_while_a_stream_hangs(live, server, window, qtbot, monkeypatch):
    monkeypatch.setattr("facelens.video.containers.SILENCE_SECONDS", 600)
    connect(live, server)
    qtbot.waitUntil(lambda: live.pane.picture.view is not None, timeout=PATIENCE)
    server.flowing.clear()
    qtbot.waitUntil(lambda: server.stalled and live.pane.picture.stale, timeout=PATIENCE)
    session = live.pane.session
    assert window.close()
    assert not session.running
    assert "facelens-capture" in [thread.name for thread in threading.enumerate()]


def test_two_doors_run_side_by_side_and_the_door_view_only_greets(live, server, workspace, orl, qtbot, window, keys):
    enrol_actors(workspace, orl, 4, 7, 21)
    connect(live, server)
    qtbot.waitUntil(live.pane.isVisible)
    click(live, "Save this source…")
    QTest.keyClicks(QApplication.activeModalWidget().findChild(QLineEdit), "Front\r")
    qtbot.waitUntil(lambda: live.sources.box.itemText(0) == "Front", timeout=PATIENCE)
    click(window, "Stop")
    live.sources.box.activated.emit(0)
    click(window, "Start")
    with MjpegServer(Clip(orl, [Actor(7, swaying(90, 80, reach=3))], 2, (256, 160), 10)) as back:
        qtbot.waitUntil(lambda: len(live.panes) == 1, timeout=PATIENCE)
        live.start(Stream.at(back.address))
        qtbot.waitUntil(lambda: {"s4", "s7"} <= {each.name for each in live.log.sightings.rows}, timeout=PATIENCE)
        assert live.panes[0].source.title == "Front" and live.panes[0].y() < live.panes[1].y()
        click(window, "Door view")
        qtbot.waitUntil(
            lambda: set(live.door.greeting.text().split()) == {"Welcome,", "s4", "and", "s7"}, timeout=PATIENCE
        )
        assert live.door.isFullScreen() and "s21" not in visible_text(live.door)
        QTest.keyClick(live.door, Qt.Key.Key_Escape)
        assert not live.door.isVisible()
        click(live.panes[1], "Stop this source")
        qtbot.waitUntil(lambda: (back.viewers, server.viewers) == (0, 1), timeout=PATIENCE)


def test_the_door_view_tells_a_stranger_so_and_welcomes_only_a_head_that_turns(
    live, server, workspace, orl, orl_face, qtbot, window
):
    def says(text):
        qtbot.waitUntil(lambda: live.door.greeting.text() == text, timeout=PATIENCE)

    enrol_actors(workspace, orl, 7)
    connect(live, server)
    click(window, "Live settings")
    live.options.turn.click()
    assert "a video of the person can, so this is no lock" in visible_text(live.options)
    click(live.options, "Done")
    click(window, "Door view")
    says("You were not recognised")
    server.show(Clip(orl, [Actor(7, swaying(160, 120, reach=3))], 2, (320, 240), 10))
    says("Please turn your head")
    assert "s7" not in [each.name for each in live.log.sightings.rows]
    face = orl_face(7, 2)
    server.show(Held(face.image, face.detection, 3, 110, 30, relief=True, seconds=3, size=(320, 240), rate=10))
    says("Welcome, s7")
    QTest.keyClick(live.door, Qt.Key.Key_Escape)
    assert not live.pane.session.turn_asked


def test_a_second_door_on_one_host_is_typed_afresh_and_gets_its_own_label(live, server, qtbot):
    connect(live, server)
    live.sources.box.activated.emit(live.sources.box.findText("Network stream…"))
    QTest.keyClicks(live.sources.address, f"{server.address}2\r")
    assert [pane.source.address for pane in live.panes] == [server.address, f"{server.address}2"]
    assert live.panes[1].source.title == f"{live.panes[0].source.title} (2)"
    click(live.window(), "Stop")


def test_a_cameras_own_certificate_is_shown_and_can_be_trusted(live, orl, qtbot, tmp_path):
    certificate = Certificate(tmp_path / "camera.pem")
    with MjpegServer(Clip(orl, [Actor(4, swaying(90, 80))], 1, (256, 160), 10), certificate=certificate) as server:
        connect(live, server)
        qtbot.waitUntil(lambda: certificate.fingerprint in visible_text(live), timeout=PATIENCE)
        click(live, "Trust this certificate")
        qtbot.waitUntil(lambda: names(live) == [None], timeout=PATIENCE)


def test_a_stranger_at_the_camera_is_assigned_from_memory(live, server, workspace, orl, qtbot, window):
    enrol_actors(workspace, orl, 7)
    connect(live, server)
    qtbot.waitUntil(
        lambda: any(face.last - face.first > 1.2 for face in (live.pane.session.scenes.value or Scene(None)).faces),
        timeout=PATIENCE,
    )
    click(window, "Stop")
    settle(qtbot, window)
    stranger = live.log.sightings.rows[-1]
    assert stranger.thumbnail[600:900] not in workspace.library.path.read_bytes()
    assign_sighting(window.context.workspace, stranger.id, "Ada", enrol=True)
    assert identify(workspace, orl / "s4" / "2.pgm")[0].as_json()["faces"][0]["name"] == "Ada"


def test_the_camera_waits_for_the_systems_permission(live, qapp, monkeypatch):
    asked, opened = [], []
    monkeypatch.setattr(qapp, "checkPermission", lambda _: Qt.PermissionStatus.Undetermined)
    monkeypatch.setattr(qapp, "requestPermission", lambda _, owner, then: asked.append(then))
    monkeypatch.setattr(live, "_open", lambda source, *_: opened.append(source))
    live.start(Camera(0))
    assert opened == []
    asked[0]()
    assert opened == [Camera(0)]


def test_a_best_guess_is_shown_but_never_logged(live, server, workspace, orl, qtbot):
    enrol_actors(workspace, orl, 22, 30)
    live.methods.choose("sift-ritf")
    connect(live, server)
    qtbot.waitUntil(
        lambda: live.pane and "Best guess: s" in live.pane.picture.accessibleDescription(), timeout=PATIENCE
    )
    live.options.guess.click()
    qtbot.waitUntil(lambda: live.pane.picture.accessibleDescription() == "In view: Unknown", timeout=PATIENCE)
    live.options.guess.click()
    seen = live.pane.picture.view.frame.captured
    qtbot.waitUntil(lambda: live.pane.picture.view.frame.captured > seen + 1.5, timeout=PATIENCE)
    live.stop()
    qtbot.waitUntil(lambda: bool(live.log.sightings.rows), timeout=PATIENCE)
    assert {(each.name, each.maybe) for each in live.log.sightings.rows} == {(None, None)}
