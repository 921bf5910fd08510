"""FaceLens's Python API. See docs/python.md."""

import importlib
from typing import TYPE_CHECKING, Any

from facelens.environment import configure_opencv

if TYPE_CHECKING:
    from facelens.attendance.members_file import FileChoices as FileChoices
    from facelens.errors import Cancelled as Cancelled
    from facelens.errors import FaceLensError as FaceLensError
    from facelens.errors import NearName as NearName
    from facelens.library.members import Member as Member
    from facelens.methods.registry import MethodChoice as MethodChoice
    from facelens.workflows.backup import backup as backup
    from facelens.workflows.backup import restore as restore
    from facelens.workflows.compare import compare as compare
    from facelens.workflows.door_plan import post_arrivals_to as post_arrivals_to
    from facelens.workflows.door_plan import set_unattended as set_unattended
    from facelens.workflows.door_plan import unattended as unattended
    from facelens.workflows.enroll import enroll as enroll
    from facelens.workflows.erase import forget as forget
    from facelens.workflows.erase import resume_recognising as resume_recognising
    from facelens.workflows.erase import stop_recognising as stop_recognising
    from facelens.workflows.explain import explain as explain
    from facelens.workflows.export import export_photos as export_photos
    from facelens.workflows.find import find as find
    from facelens.workflows.find import set_date as set_date
    from facelens.workflows.folders import clear_missing as clear_missing
    from facelens.workflows.folders import exclude_folder as exclude_folder
    from facelens.workflows.folders import folders as folders
    from facelens.workflows.folders import missing as missing
    from facelens.workflows.folders import move_folder as move_folder
    from facelens.workflows.folders import remove_folder as remove_folder
    from facelens.workflows.identify import identify as identify
    from facelens.workflows.lives import growing_up as growing_up
    from facelens.workflows.lives import often_with as often_with
    from facelens.workflows.lives import save_growing_up as save_growing_up
    from facelens.workflows.members import import_members as import_members
    from facelens.workflows.members import member_lists as member_lists
    from facelens.workflows.members import preview_list as preview_list
    from facelens.workflows.members import put_members as put_members
    from facelens.workflows.opinions import ask_all_methods as ask_all_methods
    from facelens.workflows.people import choose_portrait as choose_portrait
    from facelens.workflows.people import hide as hide
    from facelens.workflows.people import merge as merge
    from facelens.workflows.people import name_faces as name_faces
    from facelens.workflows.people import people as people
    from facelens.workflows.people import redo as redo
    from facelens.workflows.people import reject_faces as reject_faces
    from facelens.workflows.people import rename as rename
    from facelens.workflows.people import set_birthday as set_birthday
    from facelens.workflows.people import set_favourite as set_favourite
    from facelens.workflows.people import undo as undo
    from facelens.workflows.people import unhide as unhide
    from facelens.workflows.register import register as register
    from facelens.workflows.register import sheet as sheet
    from facelens.workflows.register import tick as tick
    from facelens.workflows.scan import scan as scan
    from facelens.workflows.search import find_more as find_more
    from facelens.workflows.search import search as search
    from facelens.workflows.sightings import assign_sighting as assign_sighting
    from facelens.workflows.sightings import mark_picture as mark_picture
    from facelens.workflows.sightings import near_misses as near_misses
    from facelens.workflows.sightings import possible_pictures as possible_pictures
    from facelens.workflows.timetables import add_meeting as add_meeting
    from facelens.workflows.timetables import add_weekly as add_weekly
    from facelens.workflows.timetables import cancel_meetings as cancel_meetings
    from facelens.workflows.timetables import remove_weekly as remove_weekly
    from facelens.workflows.timetables import restore_meetings as restore_meetings
    from facelens.workflows.timetables import set_late_limit as set_late_limit
    from facelens.workflows.timetables import timetable as timetable
    from facelens.workflows.train import train as train
    from facelens.workflows.unattended import watch_unattended as watch_unattended
    from facelens.workflows.watch import WatchOptions as WatchOptions
    from facelens.workflows.watch import watch as watch
    from facelens.workflows.workspace import Workspace as Workspace

__version__ = "0.3.0"

configure_opencv()

# Imported on first use, so that `import facelens` and `facelens --help` load no vision library.
_HOMES = {
    **dict.fromkeys(("Cancelled", "FaceLensError", "NearName"), "errors"),
    "MethodChoice": "methods.registry",
    "Workspace": "workflows.workspace",
    **dict.fromkeys(("backup", "restore"), "workflows.backup"),
    **dict.fromkeys(("merge", "people", "redo", "rename", "undo"), "workflows.people"),
    **dict.fromkeys(("choose_portrait", "name_faces", "reject_faces", "set_birthday"), "workflows.people"),
    **dict.fromkeys(("hide", "unhide", "set_favourite"), "workflows.people"),
    **dict.fromkeys(("growing_up", "often_with", "save_growing_up"), "workflows.lives"),
    **dict.fromkeys(("folders", "exclude_folder", "move_folder", "remove_folder"), "workflows.folders"),
    **dict.fromkeys(("missing", "clear_missing"), "workflows.folders"),
    **dict.fromkeys(("import_members", "member_lists", "preview_list", "put_members"), "workflows.members"),
    **dict.fromkeys(("register", "sheet", "tick"), "workflows.register"),
    **dict.fromkeys(("assign_sighting", "mark_picture", "near_misses", "possible_pictures"), "workflows.sightings"),
    **dict.fromkeys(("timetable", "add_weekly", "remove_weekly", "set_late_limit"), "workflows.timetables"),
    **dict.fromkeys(("add_meeting", "cancel_meetings", "restore_meetings"), "workflows.timetables"),
    **dict.fromkeys(("unattended", "set_unattended", "post_arrivals_to"), "workflows.door_plan"),
    "watch_unattended": "workflows.unattended",
    "FileChoices": "attendance.members_file",
    **dict.fromkeys(("forget", "stop_recognising", "resume_recognising"), "workflows.erase"),
    "Member": "library.members",
    "WatchOptions": "workflows.watch",
    "ask_all_methods": "workflows.opinions",
    "export_photos": "workflows.export",
    "find_more": "workflows.search",
    "set_date": "workflows.find",
    **{name: f"workflows.{name}" for name in ("compare", "enroll", "explain", "find", "identify", "scan")},
    **{name: f"workflows.{name}" for name in ("search", "train", "watch")},
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'facelens' has no attribute {name!r}")
    return getattr(importlib.import_module(f"facelens.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
