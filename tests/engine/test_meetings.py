"""Which meetings the register counts, and what it says of each person at them. People are single letters."""

import tempfile
from datetime import UTC, date, datetime, time, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import facelens
from facelens.attendance.meetings import Basis
from facelens.attendance.timetables import parse_times, parse_weekdays
from facelens.errors import FaceLensError, UsageError
from facelens.workflows.members import remove_members, rename_list
from facelens.workflows.register import clear_register
from facelens.workflows.sightings import unknown_faces
from facelens_ui.sheets.words import footnotes
from tests.support.door import march, put_list, seen, statuses, watched

MONDAY, WEDNESDAY, SATURDAY = (date(2026, 3, day) for day in (2, 4, 7))
EVENING = (time(18), time(19, 30))


@pytest.fixture
def club(workspace):
    put_list(workspace, "Club", "ABCDEF")
    return workspace


@pytest.fixture
def planned(club):
    facelens.add_weekly(club, "Club", [0, 2], *EVENING)
    return club


def cell(workspace, name, day=MONDAY):
    return next(each for each in facelens.register(workspace, day, day)[day] if each.name == name)


def test_a_passer_by_makes_no_meeting_and_is_mentioned(club):
    seen(club, "ABC", "2 18:00", "2 19:30")
    seen(club, "D", "2 10:00", "7 11:00")
    assert statuses(club) == statuses(club, "Club") == {"2 18:00": "pppaaa"}
    assert facelens.register(club, SATURDAY, SATURDAY) == {}
    assert facelens.sheet(club).passers_by == [("D", march("2 10:00")), ("D", march("7 11:00"))]


@pytest.mark.parametrize(
    ("times", "hours"),
    [
        (["6 22:00", "6 23:40", "7 00:30"], {6: [2.5]}),
        (["2 22:00", "3 06:00", "3 22:00", "4 06:00"], {2: [8], 3: [8]}),
        (["2 09:00", "2 12:00", "2 13:00", "2 17:30"], {2: [8.5]}),
        (["2 09:00", "2 10:00", "2 18:00", "2 19:30"], {2: [1, 1.5]}),
        (["2 19:00", "2 22:00", "3 07:00", "3 09:00"], {2: [3], 3: [2]}),
        (["2 19:00", "3 09:00"], {2: [0], 3: [0]}),
    ],
    ids=["past midnight", "night shifts", "lunch", "twice a day", "evening and morning", "arrivals only"],
)
def test_without_a_timetable_a_meeting_is_a_stretch_of_time(club, times, hours):
    seen(club, "ABC", *times, seconds=0)
    found = {
        day.day: [each.stay / timedelta(hours=1) for each in cells if each.name == "A"]
        for day, cells in facelens.register(club).items()
    }
    assert found == hours


def test_a_door_that_is_never_quiet_gives_a_meeting_a_day(club):
    for day in (2, 3, 4):
        seen(club, "ABC", *(f"{day} {hour:02}:00" for hour in range(4, 24, 2)), f"{day} 23:30")
        seen(club, "D", f"{day} 01:15")
    assert [day.day for day in facelens.register(club)] == [2, 3, 4]


def test_a_meeting_whose_attendees_are_overruled_does_not_count(workspace):
    put_list(workspace, "Club", "AB")
    seen(workspace, "A", "2 18:00")
    for _ in range(2):
        facelens.tick(workspace, "A", MONDAY, False)
        assert facelens.register(workspace) == {}
    facelens.tick(workspace, "A", MONDAY, True)
    assert statuses(workspace) == {"2 18:00": "pa"} and not cell(workspace, "A").overruled


def test_a_tick_makes_a_meeting_unless_the_timetable_has_none(club):
    facelens.tick(club, "B", SATURDAY, True)
    assert statuses(club) == {"7 00:00": "apaaaa"}
    facelens.add_weekly(club, "Club", [0], *EVENING)
    assert statuses(club) == {"7 00:00": ".p...."}


def test_without_a_list_a_lone_visitor_is_shown_and_nobody_is_missed(club):
    remove_members(club, "Club")
    seen(club, "A", "7 11:00")
    assert statuses(club) == {"7 00:00": "p....."}


def test_lateness_goes_by_the_minute_and_the_lists_limit(planned):
    for name, at in zip("ABCDE", ("17:20", "18:10:59", "18:11", "19:25", "19:45"), strict=True):
        seen(planned, name, f"2 {at}")
    assert statuses(planned) == {"2 18:00": "ppllaa"}
    facelens.set_late_limit(planned, "Club", 15)
    assert statuses(planned) == {"2 18:00": "ppplaa"}


@pytest.mark.parametrize(
    ("spans", "expected", "outages"),
    [
        ([("17:00", "20:00")], "plaaaa", []),
        ([("18:00", "19:35")], "plaaaa", []),
        ([("17:00", "17:58"), ("17:59", "20:00")], "plaaaa", ["17:58 to 17:59"]),
        ([("17:00", "18:40"), ("18:55", "20:00")], "plaaaa", ["18:40 to 18:55"]),
        ([("17:00", "17:56"), ("18:20", "20:00")], "ppuuuu", ["17:56 to 18:20"]),
        ([("17:00", "18:00")], "ppuuuu", ["18:00 to 19:30"]),
        ([("17:00", "18:00"), ("18:02", "18:02:05"), ("18:04", "20:00")], "ppuuuu", ["18:00 to 18:04"]),
    ],
    ids=[
        "throughout",
        "from the start",
        "a restart",
        "an outage later",
        "an outage at the start",
        "a crash",
        "flapping",
    ],
)
def test_nobody_is_absent_or_late_unless_the_arrivals_were_watched(planned, spans, expected, outages):
    for start, end in spans:
        watched(planned, f"2 {start}", f"2 {end}")
    seen(planned, "A", "2 17:55")
    seen(planned, "B", "2 18:25")
    assert statuses(planned) == {"2 18:00": expected}
    assert footnotes(facelens.sheet(planned)) == [
        f"Mon 2 Mar, 18:00: No camera was watching from {each}." for each in outages
    ]


def test_one_door_is_enough_and_the_others_outage_is_shown(planned):
    watched(planned, "2 09:00", "2 23:00")
    watched(planned, "2 12:00", "2 18:30", "Back", outage=True)
    assert statuses(planned) == {"2 18:00": "aaaaaa"}
    assert footnotes(facelens.sheet(planned)) == ["Mon 2 Mar, 18:00: Back sent no picture from 17:45 to 18:30."]


def test_an_unwatched_meeting_is_unknown_and_one_to_come_is_blank(planned):
    seen(planned, "AB", "2 18:00", "9 18:00")
    assert statuses(planned) == {"2 18:00": "ppaaaa", "4 18:00": "uuuuuu", "9 18:00": "ppaaaa"}
    soon = date.today() + timedelta(7), date.today() + timedelta(13)
    assert facelens.register(planned, *soon) == {}
    first, _ = facelens.sheet(planned, *soon).meetings
    facelens.tick(planned, "C", first.day, status="excused")
    assert [each.status for each in facelens.register(planned, *soon)[first.day]].count(None) == 5


def test_meetings_are_added_moved_cancelled_and_restored(planned):
    watched(planned, "2 00:00", "11 23:00")
    facelens.add_meeting(planned, "Club", SATURDAY, time(23), time(1))
    facelens.add_meeting(planned, "Club", MONDAY, time(17), time(18, 30))
    facelens.cancel_meetings(planned, "Club", WEDNESDAY)
    facelens.cancel_meetings(planned, "Club", date(2026, 3, 9), date(2026, 3, 15))
    facelens.restore_meetings(planned, "Club", date(2026, 3, 11))
    seen(planned, "A", "4 18:00", "8 00:05")
    assert statuses(planned) == {"2 17:00": "aaaaaa", "7 23:00": "laaaaa", "11 18:00": "aaaaaa"}
    facelens.cancel_meetings(planned, "Club", SATURDAY)
    assert facelens.timetable(planned, "club").single[-1].day == MONDAY
    with pytest.raises(FaceLensError, match="no meeting on 2026-03-03"):
        facelens.cancel_meetings(planned, "Club", date(2026, 3, 3))
    with pytest.raises(FaceLensError, match="no list called"):
        facelens.cancel_meetings(planned, "Clbu", MONDAY)


def test_a_new_timetable_leaves_the_weeks_before_it_alone(planned):
    watched(planned, "2 00:00", "11 23:00")
    facelens.add_weekly(planned, "Club", [0], time(18, 30), time(20), first=date(2026, 3, 9))
    facelens.remove_weekly(planned, "Club", [2], first=date(2026, 3, 9))
    assert list(statuses(planned)) == ["2 18:00", "4 18:00", "9 18:30"]


def test_of_two_meetings_in_a_row_each_gets_its_own_people(club):
    for hour in (9, 10):
        facelens.add_meeting(club, "Club", MONDAY, time(hour), time(hour + 1))
    seen(club, "A", "2 08:55", "2 10:02")
    seen(club, "B", "2 09:56", "2 11:01")
    seen(club, "C", "2 08:55", "2 11:01")
    seen(club, "D", "2 08:55", "2 10:01", "2 10:30")
    seen(club, "E", "2 08:50", seconds=8000)
    assert statuses(club) == {"2 09:00": "papppa", "2 10:00": "applpa"}
    facelens.tick(club, "F", MONDAY, status="excused")
    facelens.tick(club, "F", MONDAY, arrived=time(10, 20), at=time(10))
    assert [each[-1] for each in statuses(club).values()] == ["e", "l"]
    with pytest.raises(UsageError, match="several meetings"):
        facelens.tick(club, "A", MONDAY, arrived=time(9))


def test_each_list_has_its_own_meetings_guests_and_marks(planned):
    put_list(planned, "Choir", "AXY")
    put_list(planned, "Gone", "G")
    remove_members(planned, "Gone")
    facelens.add_weekly(planned, "Choir", [0], time(20), time(21))
    seen(planned, "ABG", "2 17:55")
    seen(planned, "X", "2 19:55")
    facelens.tick(planned, "A", MONDAY, status="excused", members="Choir")
    rename_list(planned, "Choir", "Singers")
    assert statuses(planned, "Club") == {"2 18:00": "ppaaaap"}
    assert statuses(planned, "Singers") == {"2 20:00": "epa"}
    assert [(row.who.name, row.guest) for row in facelens.sheet(planned, members="Club").rows][-1] == ("G", True)
    assert [each.status for each in facelens.register(planned)[MONDAY] if each.name in "AX"] == [
        "present",
        "excused",
        "present",
    ]


def test_a_cell_takes_a_status_a_note_and_typed_times(planned):
    seen(planned, "A", "2 18:00")
    seen(planned, "B", "2 19:28")
    facelens.tick(planned, "B", MONDAY, arrived=time(17, 58), note="Came  by the yard")
    came = cell(planned, "B")
    assert (came.status, came.stay.seconds // 60, came.note) == ("present", 90, "Came by the yard")
    assert (came.overruled, came.first_seen) == (True, march("2 19:28"))
    facelens.tick(planned, "B", MONDAY, status="excused")
    assert (cell(planned, "B").stay, cell(planned, "B").note) == (timedelta(), "Came by the yard")
    facelens.tick(planned, "B", MONDAY, reset=True)
    assert (cell(planned, "B").status, cell(planned, "B").mark) == ("late", None)
    facelens.tick(planned, "C", MONDAY, note="Rang B")
    assert (cell(planned, "C").status, cell(planned, "C").overruled) == ("absent", False)
    facelens.forget(planned, "B")
    assert cell(planned, "C").note == "Rang …"


def test_a_mark_stays_with_its_meeting_when_the_time_moves(planned):
    facelens.tick(planned, "A", MONDAY, status="excused", members="Club", at=time(18))
    facelens.add_weekly(planned, "Club", [0], time(18, 30), time(20))
    assert statuses(planned) == {"2 18:30": "euuuuu"}


def test_hours_are_elapsed_time_and_a_day_stays_its_day_in_another_zone(club, zone):
    zone("Europe/Berlin")
    night = [datetime(2026, 10, 24, 22, 30, tzinfo=UTC), datetime(2026, 10, 25, 5, 30, tzinfo=UTC)]
    seen(club, "AB", *(each.astimezone() for each in night), seconds=0)
    facelens.tick(club, "C", day := date(2026, 10, 25), arrived=time(0, 30), left=time(6, 30))
    assert cell(club, "A", day).stay == cell(club, "C", day).stay == timedelta(hours=7)
    zone("America/New_York")
    assert (cell(club, "A", day).first_seen, cell(club, "A", day).stay.seconds) == (
        datetime(2026, 10, 25, 0, 30),
        25200,
    )


def test_a_still_picture_is_not_present_and_a_possible_one_is_asked_about(club):
    seen(club, "AB", "7 08:00", seconds=36000, picture="still", counts=False)
    seen(club, "CD", "2 18:00")
    (held_up,) = seen(club, "E", "2 18:01", picture="maybe")
    (no_turn,) = seen(club, "F", "2 18:02", counts=False)
    assert statuses(club) == {"2 18:00": "aapppa"}
    assert [each.id for each in facelens.possible_pictures(club)] == [held_up, no_turn]
    facelens.mark_picture(club, held_up, True)
    facelens.mark_picture(club, no_turn, False)
    assert (statuses(club), facelens.possible_pictures(club)) == ({"2 18:00": "aappap"}, [])


def test_the_unknown_faces_and_near_misses_are_those_of_the_meeting(planned):
    seen(planned, "A", "2 18:00")
    _, during = seen(planned, None, "2 09:00", "2 18:02", maybe="B")
    seen(planned, None, "2 18:03", picture="still", counts=False)
    assert [each.id for each in unknown_faces(planned, facelens.sheet(planned).meetings[0])] == [during]
    assert [each.id for each in facelens.near_misses(planned)] == [during]


def test_clearing_days_leaves_the_watch_of_the_others(planned):
    watched(planned, "2 00:00", "9 23:00")
    clear_register(planned, WEDNESDAY, WEDNESDAY)
    assert statuses(planned) == {"2 18:00": "aaaaaa", "4 18:00": "uuuuuu", "9 18:00": "aaaaaa"}


def test_a_mistyped_year_is_refused(planned, cli):
    for command in (["register", "--week"], ["tick", "A"], ["meetings", "Club", "--at", "23-1", "--add"]):
        assert "and not 9999" in cli(*command, "9999-12-31").err


def test_days_and_times_are_read_as_people_type_them():
    assert {tuple(parse_weekdays(text)) for text in ("mon,wed", "Monday, Wednesdays", "we mo")} == {(0, 2)}
    assert parse_weekdays("fri - mon") == [0, 4, 5, 6]
    assert set(map(parse_times, ("18:00-19:30", "18 – 19.30", "6pm to 7:30 PM", "1800-1930"))) == {EVENING}
    for text in ("18:00", "6-7pm", "25:00-26:00", "18:60-19"):
        with pytest.raises(UsageError, match="Write"):
            parse_times(text)


_MOMENTS = st.integers(0, 4 * 24 * 4).map(lambda quarters: march("2 00:00") + timedelta(minutes=15 * quarters))
_NAMES = st.sampled_from("ABCD")


@given(
    st.lists(st.tuples(_NAMES, _MOMENTS, st.sampled_from([2, 2, 9000])), max_size=25),
    st.lists(st.tuples(_MOMENTS, st.sampled_from([1, 3, 20])), max_size=4),
    st.tuples(_NAMES, st.integers(0, 99), st.sampled_from(["present", "late", "excused", "unknown"])),
)
def test_any_days_give_the_same_cells_alone_as_together_and_a_mark_changes_its_cell(visits, meetings, mark):
    with tempfile.TemporaryDirectory() as folder:
        workspace = facelens.Workspace(folder)
        put_list(workspace, "Club", "ABCD")
        for name, moment, seconds in visits:
            seen(workspace, name, moment, seconds=seconds)
        for start, hours in meetings:
            facelens.add_meeting(workspace, "Club", start.date(), start.time(), (start + timedelta(hours=hours)).time())
        whole = facelens.register(workspace)
        for day, cells in whole.items():
            assert facelens.register(workspace, day, day) == {day: cells}
            assert all(timedelta() <= cell.stay <= timedelta(hours=40) for cell in cells)
        name, place, status = mark
        if planned := [each for each in facelens.sheet(workspace).meetings if each.basis is Basis.PLANNED]:
            meeting = planned[place % len(planned)]
            facelens.tick(workspace, name, meeting.day, status=status, members="Club", at=meeting.starts)
            cells = facelens.register(workspace)[meeting.day]
            assert [each.status for each in cells if (each.name, each.meeting.start) == (name, meeting.start)] == [
                status
            ]


def test_an_absence_on_a_day_without_a_meeting_says_that_it_is_not_shown(club, cli):
    assert "no meeting on 2026-03-07" in cli("tick", "A", "2026-03-07", "--absent").err
    assert cli("tick", "A", "2026-03-07").err == ""
