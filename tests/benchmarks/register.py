"""A month's register of a large list: python -m tests.benchmarks.register

On each of 22 weekdays, four members in five pass the door twice, and 40 strangers nearly match somebody.
"""

import random
import tempfile
import time
from datetime import date, datetime, timedelta
from datetime import time as clock
from pathlib import Path

import facelens
from facelens.library.sightings import SightingRecord, add_sighting
from facelens.workflows.register import open_questions
from facelens_ui.sheets.files import write_register_csv

MONTH = (date(2026, 3, 1), date(2026, 3, 31))


def fill(workspace, folder, members):
    (folder / "list.csv").write_text("Name,ID\n" + "".join(f"Member {n},{1000 + n}\n" for n in range(members)))
    print(f"{members:,} members: import {seconds(facelens.import_members, workspace, 'School', folder / 'list.csv')}")
    people = [member.person for member in facelens.member_lists(workspace)["School"]]
    chance = random.Random(0)
    with workspace.library.write() as db:
        for day in (datetime(2026, 3, day) for day in range(1, 32) if date(2026, 3, day).weekday() < 5):
            came = [("Member", each, hour) for each in people if chance.random() < 0.8 for hour in (8.9, 15)]
            for name, person, hour in came + [(None, each, 9) for each in chance.sample(people, 40)]:
                at = day + timedelta(hours=hour + chance.gauss(0, 0.15))
                add_sighting(db, SightingRecord(name, at, at + timedelta(seconds=2), 0.7, "Door", person=person), None)


def seconds(work, *arguments):
    """Of one core."""
    start = time.process_time()
    work(*arguments)
    return f"{time.process_time() - start:.2f} s"


def with_questions(workspace):
    open_questions(workspace, facelens.sheet(workspace, *MONTH, "School"))


if __name__ == "__main__":
    for members in (300, 3000):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            workspace = facelens.Workspace(folder / "library")
            fill(workspace, folder, members)
            print(f"  the sheet and its questions without a timetable {seconds(with_questions, workspace)}")
            facelens.add_weekly(workspace, "School", range(5), clock(9), clock(15))
            print(f"  with a timetable {seconds(with_questions, workspace)}")
            sheet = facelens.sheet(workspace, *MONTH, "School")
            print(f"  as CSV {seconds(write_register_csv, folder / 'sheet.csv', sheet)}")
            print(f"  a tick {seconds(facelens.tick, workspace, '1001', date(2026, 3, 10), False)}")
