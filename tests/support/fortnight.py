"""A fortnight of the Juniors, who meet on Mondays and Wednesdays from 18:00 to 19:30, as their door recorded it.

Eve's portrait hangs by the door, and she never comes. Finn has no photo. On the first Monday Cy is late. On the first
Wednesday the recorder is out until the end. On Friday they stay up past midnight, and on Saturday Bo passes by. On the
second Monday the recorder starts again among the arrivals, and a stranger comes. The second Wednesday is cancelled.
"""

import shutil

from tests.support.clips import Actor, Clip, swaying
from tests.support.club import ENROLLED

PEOPLE = {"Ada Quill": 4, "Bo Lind": 7, "Cy Marsh": 21, "Di Novak": 24, "Eve Stone": 28}
STRANGER = 13
MEMBERS = "Name,Member number\n" + "".join(f"{name},{101 + at}\n" for at, name in enumerate([*PEOPLE, "Finn Oake"]))
TIMETABLE = (
    ["--every", "mon,wed", "--at", "18:00-19:30"],
    ["--add", "2026-03-06", "--at", "22:00-00:30"],
    ["--cancel", "2026-03-11"],
)
SHEET = [
    ["Name", "Number", "2026-03-02", "2026-03-04", "2026-03-06", "2026-03-09", "Came", "Hours"],
    ["Ada Quill", "101", "17:55–19:31", "19:29", "22:00–00:30", "17:57–19:30", "4 of 4", "5:39"],
    ["Bo Lind", "102", "17:55–19:31", "19:29", "22:00–00:30", "18:01–19:30", "4 of 4", "5:35"],
    ["Cy Marsh", "103", "18:25–19:31 late", "unknown", "absent", "18:01", "2 of 3", "1:06"],
    ["Di Novak", "104", "absent", "unknown", "22:00", "absent", "1 of 3", ""],
    ["Eve Stone", "105", "absent", "unknown", "absent", "absent", "0 of 3", ""],
    ["Finn Oake (no photo)", "106", "absent", "unknown", "absent", "absent", "0 of 3", ""],
    ["Present", "", "3 of 6", "2 seen", "3 of 6", "3 of 6", "", ""],
]

_DOOR = {
    "02 17.55": "AB",
    "02 18.25": "C",
    "02 19.31": "ABC",
    "04 19.29": "AB",
    "06 22.00": "ABD",
    "07 00.30": "AB",
    "07 11.00": "B",
    "09 17.57": "A",
    "09 18.01": "BC?",
    "09 19.30": "AB",
}


def compose_fortnight(orl, folder):
    """Fills `folder` with `photos` of the members, `members.csv` and the `recordings`."""
    for part in ("photos", "recordings"):
        (folder / part).mkdir(parents=True)
    for name, person in PEOPLE.items():
        for number in ENROLLED:
            shutil.copy(orl / f"s{person}" / f"{number}.pgm", folder / "photos" / f"{name} ({number}).pgm")
    (folder / "members.csv").write_text(MEMBERS)
    by_initial = {name[0]: person for name, person in PEOPLE.items()} | {"?": STRANGER}
    for extra, (when, initials) in enumerate(_DOOR.items()):
        cast = [Actor(by_initial[each], swaying(80 + 130 * at, 96), 0.5, 2.5) for at, each in enumerate(initials)]
        portrait = Actor(PEOPLE["Eve Stone"], (490, 90))
        # No two recordings are the same.
        clip = Clip(orl, [portrait, *cast], 3 + 0.2 * extra, (560, 192), rate=5)
        clip.save(folder / "recordings" / f"door 2026-03-{when}.00.mp4")
    return folder
