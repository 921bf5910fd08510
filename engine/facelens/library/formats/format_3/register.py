"""The register's part of format 3: its tables, and how the days and ticks of format 2 move into them."""

from datetime import datetime
from sqlite3 import Connection

from facelens.library.formats.scripts import run_script
from facelens.library.instants import instant_text

# A list is known by its title. Days are ISO 8601 text, and times of day are HH:MM by the clock at the door.
_TABLES = """
-- A list exists while it has a row here or a member. Whoever comes more than `late_minutes` after the start is late.
CREATE TABLE lists (id INTEGER PRIMARY KEY AUTOINCREMENT, list TEXT NOT NULL, late_minutes INTEGER NOT NULL);

-- Monday is `weekday` 0. A meeting that `ends` no later than it `starts` runs past midnight.
CREATE TABLE weekly_meetings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    list TEXT NOT NULL,
    weekday INTEGER NOT NULL,
    starts TEXT NOT NULL,
    ends TEXT NOT NULL,
    first_day TEXT,
    last_day TEXT
);
CREATE TABLE single_meetings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    list TEXT NOT NULL,
    day TEXT NOT NULL,
    starts TEXT NOT NULL,
    ends TEXT NOT NULL
);

-- It holds for the meeting that is nearest to the time `starts`, or without one for the whole day.
CREATE TABLE cancellations (id INTEGER PRIMARY KEY AUTOINCREMENT, list TEXT NOT NULL, day TEXT NOT NULL, starts TEXT);

-- What the user has said of a cell of the register. Without `starts` it holds for the whole day, and without `list`
-- for every list. Without a `status`, the times decide. After a merge, the later of two counts.
CREATE TABLE marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    day TEXT NOT NULL,
    list TEXT,
    starts TEXT,
    status TEXT,
    note TEXT NOT NULL DEFAULT '',
    arrived TEXT,
    departed TEXT
);
CREATE INDEX marks_by_person ON marks (person_id, day);
CREATE INDEX marks_by_day ON marks (day);

-- When a door was watched, or was to be watched and gave no picture. A recording's spans name no door.
CREATE TABLE door_spans (
    id INTEGER PRIMARY KEY,
    door TEXT,
    recording_id INTEGER REFERENCES recordings ON DELETE CASCADE,
    started TEXT NOT NULL,
    ended TEXT NOT NULL,
    outage INTEGER NOT NULL
);
CREATE INDEX door_spans_by_end ON door_spans (ended);
CREATE INDEX door_spans_by_recording ON door_spans (recording_id) WHERE recording_id NOT NULL;

-- FaceLens takes some sightings for a `picture`, 'maybe' or 'still', and does not count a still one. The user's
-- answer `is_picture` overrules both.
ALTER TABLE sightings ADD picture TEXT;
ALTER TABLE sightings ADD counts INTEGER NOT NULL DEFAULT 1;
ALTER TABLE sightings ADD is_picture INTEGER;
"""

_MOVE = """
INSERT INTO marks (id, person_id, day, status)
SELECT id, person_id, day, iif(present, 'present', 'absent') FROM register_ticks;
DROP TABLE register_ticks;
UPDATE changes SET table_name = 'marks', content = json_remove(
    json_set(content, '$.status', iif(json_extract(content, '$.present'), 'present', 'absent')), '$.present')
WHERE table_name = 'register_ticks';

UPDATE sightings SET started = with_offset(started), ended = with_offset(ended);
UPDATE recordings SET started = with_offset(started);
"""

RENAMED = {"register_ticks": "marks"}


def migrate_register(db: Connection) -> None:
    """Format 2 kept what the clock showed. It is taken to have been this computer's."""
    db.create_function("with_offset", 1, lambda text: instant_text(datetime.fromisoformat(text)))
    run_script(db, _TABLES)
    run_script(db, _MOVE)
