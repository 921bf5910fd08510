"""What workflows take and return, for the window and the command line, which import nothing below them."""

from facelens.archive.blurring import Blurring, Head
from facelens.archive.enrolment import Clash, Enrolment
from facelens.archive.erasure.erasing import Erasure
from facelens.archive.erasure.plan import ErasurePlan
from facelens.archive.finding import Search, Timeline
from facelens.archive.growing_up import Year
from facelens.archive.places import FacePlace
from facelens.archive.review import NEEDS_MODELS, Kind, Pile, automatic_apart
from facelens.archive.rosters import MembersImport
from facelens.archive.scanning.results import Outcome, ScannedPhoto
from facelens.archive.search import Hit
from facelens.archive.sharing import Copy
from facelens.archive.shown_faces import ShownFace
from facelens.archive.sidecars import Sidecar
from facelens.archive.suggestions import Freshness
from facelens.archive.upkeep import Folder
from facelens.attendance.cells import Attendance
from facelens.attendance.csv_table import ENCODINGS
from facelens.attendance.door_duty import Duty
from facelens.attendance.door_plan import DoorPlan
from facelens.attendance.imported_names import NameQuestion
from facelens.attendance.marks import MAX_NOTE_LENGTH
from facelens.attendance.meetings import Basis, Meeting, Outage
from facelens.attendance.member_columns import FIELDS, Field
from facelens.attendance.members import ListSummary
from facelens.attendance.members_file import (
    AmbiguousDates,
    AmbiguousLetters,
    AmbiguousTitle,
    DateOrder,
    FileChoices,
    MembersFile,
)
from facelens.attendance.posting import Poster
from facelens.attendance.questions import Question
from facelens.attendance.recording_time import origin, time_in_words
from facelens.attendance.register import PasserBy, Row, Sheet
from facelens.attendance.timetables import MAX_LATE_MINUTES, parse_start, parse_time, parse_times, parse_weekdays
from facelens.library.faces import FaceRecord, Status
from facelens.library.finding import PHOTO_ROW
from facelens.library.history import History
from facelens.library.members import Member
from facelens.library.people import Person, Who
from facelens.library.photos import StoredPhoto
from facelens.library.recordings import Recording
from facelens.library.register import Attendee, Presence
from facelens.library.sightings import SightingRecord
from facelens.library.suggestions import GroupingState
from facelens.library.thumbnails import Keeping
from facelens.library.timetables import Timetable, Weekly

__all__ = [
    "ENCODINGS",
    "FIELDS",
    "MAX_LATE_MINUTES",
    "MAX_NOTE_LENGTH",
    "NEEDS_MODELS",
    "PHOTO_ROW",
    "AmbiguousDates",
    "AmbiguousLetters",
    "AmbiguousTitle",
    "Attendance",
    "Attendee",
    "Basis",
    "Blurring",
    "Clash",
    "Copy",
    "DateOrder",
    "DoorPlan",
    "Duty",
    "Enrolment",
    "Erasure",
    "ErasurePlan",
    "FacePlace",
    "FaceRecord",
    "Field",
    "FileChoices",
    "Folder",
    "Freshness",
    "GroupingState",
    "Head",
    "History",
    "Hit",
    "Keeping",
    "Kind",
    "ListSummary",
    "Meeting",
    "Member",
    "MembersFile",
    "MembersImport",
    "NameQuestion",
    "Outage",
    "Outcome",
    "PasserBy",
    "Person",
    "Pile",
    "Poster",
    "Presence",
    "Question",
    "Recording",
    "Row",
    "ScannedPhoto",
    "Search",
    "Sheet",
    "ShownFace",
    "Sidecar",
    "SightingRecord",
    "Status",
    "StoredPhoto",
    "Timeline",
    "Timetable",
    "Weekly",
    "Who",
    "Year",
    "automatic_apart",
    "origin",
    "parse_start",
    "parse_time",
    "parse_times",
    "parse_weekdays",
    "time_in_words",
]
