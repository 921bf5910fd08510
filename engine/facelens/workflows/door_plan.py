"""What FaceLens is to do by itself: which doors it resumes and when, and where it posts each arrival."""

from collections.abc import Sequence
from datetime import datetime

from facelens.attendance import door_plan
from facelens.attendance.door_plan import DoorPlan
from facelens.attendance.posting import post, receiver_at
from facelens.errors import UsageError
from facelens.video.saved_sources import saved_sources
from facelens.video.sources import Stream
from facelens.workflows.workspace import Workspace


def unattended(workspace: Workspace) -> DoorPlan:
    return door_plan.read_plan(workspace.library_folder)


def set_unattended(
    workspace: Workspace, doors: Sequence[str], by_timetable: bool = False, door_view: bool = False
) -> None:
    """The saved sources that are watched whenever FaceLens runs: always, or only round the lists' meetings."""
    if not set(doors) <= saved_sources().keys():
        # It may be an address with its password, so the error does not repeat it.
        saved = ", ".join(saved_sources()) or "none yet"
        raise UsageError(f"A door must be saved as a source first. The saved sources are: {saved}.")
    door_plan.save_plan(workspace.library_folder, DoorPlan(tuple(dict.fromkeys(doors)), by_timetable, door_view))


def post_arrivals_to(workspace: Workspace, address: str | None) -> None:
    """From now on, every arrival at a camera or a stream is posted there as JSON. None turns it off."""
    door_plan.save_receiver(workspace.library_folder, address)


def send_test_arrival(workspace: Workspace, address: str | None = None) -> None:
    """To that address, or else to the saved one. Raises unless the receiver takes it."""
    receiver = receiver_at(address) if address else saved_receiver(workspace)
    if not receiver:
        raise UsageError("There is no address for arrivals yet.")
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    post(receiver, {"name": "Test", "time": now, "source": "FaceLens", "score": 1.0})


def saved_receiver(workspace: Workspace) -> Stream | None:
    """Where arrivals are posted. The keyring may ask to be unlocked."""
    return door_plan.saved_receiver(workspace.library_folder)
