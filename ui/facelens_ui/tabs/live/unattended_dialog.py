"""Choosing what FaceLens does when it is left alone."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from facelens.errors import UsageError
from facelens.video.cameras import Camera, list_cameras
from facelens.video.saved_sources import save_source, saved_sources
from facelens.video.sources import Source
from facelens.workflows import door_plan as workflow
from facelens.workflows.records import DoorPlan
from facelens.workflows.workspace import Workspace
from facelens_ui import login
from facelens_ui.context import AppContext
from facelens_ui.jobs import Job
from facelens_ui.phrases import explain
from facelens_ui.tabs.live.fields import Form, check_box, section
from facelens_ui.widgets.basics import button, frame, label, row

_MORE_DOORS = "Cameras are listed here, and so is each stream that you have saved with the star above its picture."
_WHAT_IS_POSTED = "The name, the time and the door are sent as JSON, as Home Assistant takes it. No picture is sent."


class _Situation(NamedTuple):
    plan: DoorPlan
    saved: list[str]
    cameras: list[Camera]
    at_login: bool


def open_unattended_dialog(context: AppContext, parent: QWidget, saved: Callable[[], object]) -> None:
    def show(situation: _Situation) -> None:
        form = _Choices(context, parent, situation).form
        form.accepted.connect(saved)
        form.open()

    workspace = context.workspace
    context.jobs.run(parent, lambda _: _situation(workspace), show, slot="unattended")


def _situation(workspace: Workspace) -> _Situation:
    saved = saved_sources()
    cameras = [camera for camera in list_cameras() if camera.title not in saved.values()]
    return _Situation(workflow.unattended(workspace), list(saved), cameras, login.starts_at_login())


class _Choices:
    def __init__(self, context: AppContext, parent: QWidget, situation: _Situation) -> None:
        self._context = context
        self._situation = situation
        plan = situation.plan
        doors: list[str | Camera] = [*situation.saved, *situation.cameras]
        self._doors = {door: check_box(_title(door), door in plan.doors) for door in doors}
        self._when = QComboBox()
        self._when.setAccessibleName("When")
        self._when.addItems(["At all times", "Round each meeting of a timetable"])
        self._when.setCurrentIndex(plan.by_timetable)
        self._door_view = check_box("Open the door view", plan.door_view)
        self._at_login = check_box("Start FaceLens when I log in", situation.at_login)
        self._post = check_box("Post each arrival to an address", bool(plan.receiver))
        example = "http://homeassistant.local:8123/api/webhook/…"
        self._address = QLineEdit(placeholderText=f"{plan.receiver}/… (saved)" if plan.receiver else example)
        self._address.setAccessibleName("Address for arrivals")
        self._outcome = label(_WHAT_IS_POSTED, "caption", wrap=True)
        address = frame("", row(self._address, button("Send a test", None, self._test)))
        self._post.toggled.connect(address.setEnabled)
        address.setEnabled(self._post.isChecked())
        self.form = Form(
            parent,
            "Leave FaceLens unattended",
            section(
                "Doors to watch whenever FaceLens runs", *self._doors.values(), label(_MORE_DOORS, "caption", wrap=True)
            ),
            section("When", self._when, self._door_view, self._at_login),
            section("Tell another program", self._post, address, self._outcome),
            submit=self._save,
        )
        self.form.setMinimumWidth(540)

    def _typed_address(self) -> str | None:
        address = self._address.text().strip()
        if not (address or self._situation.plan.receiver):
            raise UsageError("Type the address to which arrivals are posted.")
        return address or None

    def _test(self) -> None:
        workspace = self._context.workspace
        address = self._address.text().strip() or None
        self._outcome.setText("Sending…")
        self._context.jobs.run(
            self.form,
            lambda _: workflow.send_test_arrival(workspace, address),
            lambda _: self._outcome.setText("The test arrival was taken."),
            lambda error: self._outcome.setText(explain(error)),
            "test",
        )

    def _save(self) -> Job:
        workspace = self._context.workspace
        preferences = self._context.preferences
        doors = [door for door, box in self._doors.items() if box.isChecked()]
        by_timetable = bool(self._when.currentIndex())
        door_view = self._door_view.isChecked()
        at_login = self._at_login.isChecked()
        posts = self._post.isChecked()
        address = self._typed_address() if posts else None

        def save(_: object) -> None:
            if address or not posts:
                workflow.post_arrivals_to(workspace, address)
            names = [door if isinstance(door, str) else save_source(door.title, door).title for door in doors]
            workflow.set_unattended(workspace, names, by_timetable, door_view)
            if at_login or self._situation.at_login:
                login.start_at_login(preferences if at_login else None)

        return self._context.jobs.run(self.form, save, on_error=lambda _: None)


def _title(door: str | Source) -> str:
    return door if isinstance(door, str) else door.title
