"""Watching the doors that the user has left to FaceLens."""

import math
import time
from collections.abc import Callable, Generator
from dataclasses import replace

from facelens.attendance.door_duty import DoorDuty, Duty
from facelens.errors import Cancelled, FaceLensError, SourceError, UsageError
from facelens.methods.registry import DEFAULT_METHOD, MethodChoice
from facelens.progress import Progress, Step, silent
from facelens.video.capture import State
from facelens.video.saved_sources import find_source, saved_sources
from facelens.video.session import IDLE_SECONDS
from facelens.video.sightings import Sighting
from facelens.video.sources import Source
from facelens.workflows.door_plan import unattended
from facelens.workflows.watch_run import Run, SourceRun, WatchOptions
from facelens.workflows.workspace import Workspace

LOOK_SECONDS = 5.0


def door_duty(workspace: Workspace) -> DoorDuty:
    """For a caller who opens the doors itself, and releases the duty at the end."""
    return DoorDuty(workspace.library)


def watch_unattended(
    workspace: Workspace,
    method: str | MethodChoice = DEFAULT_METHOD,
    progress: Progress = silent,
    options: WatchOptions | None = None,
) -> Generator[Sighting, None, None]:
    """Like `watch`, for the doors of `set_unattended` whenever they are due, until `progress` cancels.

    A door that cannot be opened is an outage, and is tried again.
    """
    options = options or WatchOptions()
    if not unattended(workspace).doors:
        raise UsageError("No door is set to be watched unattended.")
    workspace.index.recognizer(method, progress)
    run = Run(workspace, method, replace(options, seconds=math.inf), live=True)
    doors = _Doors(run, DoorDuty(workspace.library), options.warn)
    end = time.monotonic() + options.seconds
    try:
        while time.monotonic() < end:
            progress(doors.step())
            yield from run.news()
            time.sleep(IDLE_SECONDS)
    except Cancelled:
        pass
    finally:
        doors.close()
        run.close()
    yield from run.news()


class _Doors:
    def __init__(self, run: Run, duty: DoorDuty, warn: Callable[[str], object]) -> None:
        self._run = run
        self._duty = duty
        self._warn = warn
        self._open: dict[str, SourceRun] = {}
        self._looked = -math.inf
        self._status = ""

    def step(self) -> Step:
        if time.monotonic() - self._looked > LOOK_SECONDS:
            self._looked = time.monotonic()
            self._follow(self._duty.look(self._open))
        for name, door in list(self._open.items()):
            door.step()
            if door.over:
                del self._open[name]
                self._fail(name, " ".join(map(str, door.problems)) or f"{name} has ended.")
            elif door.feed.state is State.PLAYING:
                self._duty.gave_picture(name)
        return Step("Watching" if self._open else "Waiting")

    def close(self) -> None:
        for name in list(self._open):
            self._shut(name)
        self._duty.release()

    def _follow(self, duty: Duty) -> None:
        if duty.elsewhere:
            raise FaceLensError("Another FaceLens window or command is already watching these doors.")
        if (status := duty_in_words(duty)) != self._status:
            self._status = status
            self._warn(status)
        for name in self._open.keys() - set(duty.due):
            self._shut(name)
        for name in duty.to_start:
            try:
                self._open[name] = self._run.add(saved_source(name))
                self._open[name].start()
            except FaceLensError as error:
                self._open.pop(name, None)
                self._fail(name, str(error))

    def _shut(self, name: str) -> None:
        door = self._open.pop(name)
        door.finish()
        for problem in door.problems:
            self._warn(str(problem))

    def _fail(self, name: str, why: str) -> None:
        if self._duty.failed(name):
            self._warn(f"{why} FaceLens keeps trying.")


def saved_source(name: str) -> Source:
    if name not in saved_sources():
        raise SourceError(f"There is no longer a saved source called “{name}”.")
    return find_source(name)


def duty_in_words(duty: Duty) -> str:
    if duty.elsewhere:
        return "Another FaceLens is watching the doors."
    if duty.due:
        return f"Watching {', '.join(duty.due)}."
    if duty.next_at:
        return f"The next watch begins on {duty.next_at:%a} {duty.next_at.day} {duty.next_at:%b at %H:%M}."
    return (
        "No list has a meeting to come, so no door is watched." if duty.plan.doors else "No door is set to be watched."
    )
