"""What workflows take and return, for the window and the command line, which import nothing below them."""

from facelens.archive.enrolment import Clash, Enrolment
from facelens.archive.erasure import Erasure
from facelens.archive.finding import OLDEST_AGE, Search, Timeline
from facelens.archive.growing_up import Year
from facelens.archive.places import FacePlace
from facelens.archive.review import NEEDS_MODELS, Activity, Kind, Pile, automatic_apart
from facelens.archive.scanning.results import Outcome, ScannedPhoto
from facelens.archive.search import Hit
from facelens.archive.sharing import Copy
from facelens.archive.shown_faces import ShownFace
from facelens.archive.sidecars import Sidecar
from facelens.archive.suggestions import Freshness
from facelens.archive.upkeep import Folder
from facelens.attendance.members import NameQuestion
from facelens.attendance.members_file import AmbiguousDates, DateOrder
from facelens.attendance.recording_time import origin, time_in_words
from facelens.attendance.register import Attendance, Register
from facelens.library.faces import FaceRecord, Status
from facelens.library.finding import PHOTO_ROW
from facelens.library.history import History
from facelens.library.members import Member
from facelens.library.people import Person, Who
from facelens.library.photos import StoredPhoto
from facelens.library.recordings import Recording
from facelens.library.sightings import Keeping, SightingRecord
from facelens.library.suggestions import GroupingState

__all__ = [
    "NEEDS_MODELS",
    "OLDEST_AGE",
    "PHOTO_ROW",
    "Activity",
    "AmbiguousDates",
    "Attendance",
    "Clash",
    "Copy",
    "DateOrder",
    "Enrolment",
    "Erasure",
    "FacePlace",
    "FaceRecord",
    "Folder",
    "Freshness",
    "GroupingState",
    "History",
    "Hit",
    "Keeping",
    "Kind",
    "Member",
    "NameQuestion",
    "Outcome",
    "Person",
    "Pile",
    "Recording",
    "Register",
    "ScannedPhoto",
    "Search",
    "ShownFace",
    "Sidecar",
    "SightingRecord",
    "Status",
    "StoredPhoto",
    "Timeline",
    "Who",
    "Year",
    "automatic_apart",
    "origin",
    "time_in_words",
]
