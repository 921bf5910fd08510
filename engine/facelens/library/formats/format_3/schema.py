"""The tables that format 3 adds or replaces. The others stand in the files of formats 1 and 2."""

TABLES = """
-- `identity` is shared by a library and its backups. `epoch` changes when numbers may mean other faces, `revision`
-- with the enrolled faces and their people, and `activity` with anything that bears on a suggestion. `erasures` counts
-- them. `scenery` changes with the faces' places and the photos' dates. The last four say what `groups` and
-- `suggestions` were worked out from.
CREATE TABLE state (
    identity INTEGER NOT NULL,
    epoch INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    activity INTEGER NOT NULL,
    erasures INTEGER NOT NULL,
    scenery INTEGER NOT NULL,
    grouped_key TEXT NOT NULL,
    grouped_activity INTEGER NOT NULL,
    grouped_faces INTEGER NOT NULL,
    grouped_threshold REAL NOT NULL
);

-- A face's `core` is its group by the faces alone. `number` is that of the core which an event has joined it to, or
-- else its own. `event_mark` tells which faces and times its event then had. `basis` is a `suggestions.Basis`.
ALTER TABLE groups ADD core INTEGER NOT NULL DEFAULT 0;
ALTER TABLE groups ADD event_mark INTEGER NOT NULL DEFAULT 0;
ALTER TABLE suggestions ADD basis INTEGER NOT NULL DEFAULT 0;

-- A person is their `id`. The two keys are those of `facelens.names`, by which typed text finds them. Two people share
-- a `name_key` only if an earlier format let them in. `portrait` is the face that the user chose, and `birthday` is
-- ISO 8601 text that may stop after the year or the month. Someone who is not `recognised` has no faces.
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    name_key TEXT NOT NULL,
    near_key TEXT NOT NULL,
    portrait INTEGER,
    birthday TEXT,
    member_number TEXT,
    favourite INTEGER NOT NULL DEFAULT 0,
    hidden INTEGER NOT NULL DEFAULT 0,
    recognised INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX people_by_name_key ON people (name_key);
CREATE INDEX people_by_near_key ON people (near_key);

-- What a person was called before a rename or a merge, and the `former_id` that they had then.
CREATE TABLE former_names (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    name TEXT NOT NULL,
    former_id INTEGER
);
CREATE INDEX former_names_by_person ON former_names (person_id);

CREATE TABLE different_people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    other_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE
);

-- A video is a photo with a `duration` in seconds. `scanned_by` is the detector that has listed all of its faces. One
-- that is not `listed` has been cleared out, and is kept only for the faces that the user has answered for.
-- Dates are ISO 8601 text that stops where knowledge does. The files say `taken`, and perhaps a `rival`
-- date that disagrees with it. The user says `dated`. A photo and the edits that were saved over it have one `family`.
-- `scanned_by` is empty if those faces may be wrong. `digest` is that of the first file that showed it.
-- FaceLens has written the sidecars of one that `has_own_sidecars`.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    duration REAL,
    scanned_by TEXT,
    listed INTEGER NOT NULL DEFAULT 1,
    taken TEXT,
    taken_source TEXT,
    rival TEXT,
    rival_source TEXT,
    dated TEXT,
    family INTEGER,
    has_own_sidecars INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX photos_by_family ON photos (family) WHERE family NOT NULL;

-- Every file's content that is known to show a photo, at the size that it has there.
CREATE TABLE contents (
    digest TEXT PRIMARY KEY,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX contents_by_photo ON contents (photo_id);

-- `library.photo_files` explains these. `dating` is JSON: what this file and its companions say.
ALTER TABLE paths ADD digest TEXT;
ALTER TABLE paths ADD pixels INTEGER;
ALTER TABLE paths ADD place TEXT;
ALTER TABLE paths ADD dating TEXT;

-- `library.signatures` explains these.
CREATE TABLE signatures (
    photo_id INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    quarter_1 REAL NOT NULL, quarter_2 REAL NOT NULL, quarter_3 REAL NOT NULL, quarter_4 REAL NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    file_bytes INTEGER NOT NULL,
    captured TEXT,
    cells BLOB NOT NULL
);
CREATE INDEX signatures_by_brightness ON signatures (quarter_1, quarter_2, quarter_3, quarter_4);

-- A place in a photo, `found_by` a 'scan', by a 'region' that another program marked, or by the 'user'. The box is in
-- pixels of the photo as a viewer shows it. In a video, the person first appears at the second `moment`.
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    found_by TEXT NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, width REAL NOT NULL, height REAL NOT NULL, angle REAL NOT NULL,
    confidence REAL NOT NULL,
    quality REAL,
    moment REAL
);
CREATE INDEX faces_by_photo ON faces (photo_id);
CREATE INDEX faces_found_by_user ON faces (id) WHERE found_by = 'user';

-- What the user has said of a face. They have taken an `ungrouped` one out of its group, and have `vouched` for one
-- that looked misfiled. An ignored face keeps its person, so that erasing them still reaches it. `step` is the
-- number of the edit that gave it its name.
CREATE TABLE face_answers (
    face_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    status TEXT NOT NULL,
    ungrouped INTEGER NOT NULL DEFAULT 0,
    vouched INTEGER NOT NULL DEFAULT 0,
    step INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX face_answers_by_person ON face_answers (person_id, status);

-- What one file's XMP or Picasa entry last called a face. `source` is a hash of the file's path. Until it is
-- `answered`, a name that differs from the library's waits in Review, and `conflict` says why.
CREATE TABLE file_names (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    face_id INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    source BLOB NOT NULL,
    name TEXT,
    conflict TEXT,
    answered INTEGER NOT NULL,
    UNIQUE (face_id, source)
);

-- For each row that a step changed, the `content` that taking the step puts there, as JSON. NULL deletes the row.
-- A change goes with the face or the sighting that it is about.
CREATE TABLE changes (
    step_id INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    content TEXT,
    face_id INTEGER REFERENCES faces ON DELETE CASCADE,
    sighting_id INTEGER REFERENCES sightings ON DELETE CASCADE,
    UNIQUE (step_id, table_name, row_id)
);
CREATE INDEX changes_by_face ON changes (face_id) WHERE face_id NOT NULL;
CREATE INDEX changes_by_sighting ON changes (sighting_id) WHERE sighting_id NOT NULL;

-- Salted hashes of the names of erased people. A `former` name may have been a mistake, and so may be somebody else's.
CREATE TABLE erased_names (
    salt BLOB NOT NULL,
    hash BLOB NOT NULL,
    former INTEGER NOT NULL DEFAULT 0
);

-- A stranger has no person, and may have nearly matched `maybe_id`. Once the user has `answered`, no watch changes who
-- it was. `trail` is JSON: where the face was in the recording, first in its best frame and then from its arrival on.
-- `newest_person` was the highest id in `people` when it was named. `face_id` is its best frame, if that was enrolled.
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER REFERENCES people ON DELETE SET NULL,
    maybe_id INTEGER REFERENCES people ON DELETE SET NULL,
    answered INTEGER NOT NULL DEFAULT 0,
    started TEXT NOT NULL,
    ended TEXT NOT NULL,
    score REAL NOT NULL,
    place TEXT NOT NULL,
    recording_id INTEGER REFERENCES recordings,
    trail TEXT,
    newest_person INTEGER,
    face_id INTEGER
);
CREATE INDEX sightings_by_end ON sightings (ended);
CREATE INDEX sightings_by_person ON sightings (person_id);
CREATE INDEX sightings_by_maybe ON sightings (maybe_id) WHERE maybe_id NOT NULL;
CREATE INDEX sightings_by_recording ON sightings (recording_id, ended) WHERE recording_id NOT NULL;

-- `folder` is NULL for a model trained on the library.
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    method TEXT NOT NULL,
    preset TEXT NOT NULL,
    recipe TEXT NOT NULL,
    folder BLOB,
    safetensors BLOB NOT NULL,
    UNIQUE (method, preset)
);

-- A model's people, in the order of its scores: someone in the library, or else a sub-folder's name.
CREATE TABLE model_people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE SET NULL,
    name TEXT
);
CREATE INDEX model_people_by_person ON model_people (person_id);
"""

VIEWS_AND_TRIGGERS = """
-- Each face with what is known of it. `library.faces.Status` explains the statuses. A face from a video is `alone`,
-- as an ungrouped one is: it may be suggested as somebody's, but joins no group.
CREATE VIEW faces_with_answers AS
SELECT faces.*, person_id, coalesce(vouched, 0) AS vouched, coalesce(ungrouped, 0) OR moment NOT NULL AS alone,
    coalesce(status, CASE found_by WHEN 'scan' THEN 'unnamed' WHEN 'region' THEN 'marked' ELSE 'withdrawn' END)
    AS status
FROM faces LEFT JOIN face_answers ON face_id = faces.id;

-- The suggestions that no answer has overtaken since they were worked out.
CREATE VIEW valid_suggestions AS
SELECT suggestions.* FROM suggestions
WHERE NOT EXISTS (SELECT 1 FROM face_answers WHERE face_id = suggestions.face_id AND status != 'unnamed')
AND NOT EXISTS (SELECT 1 FROM rejections WHERE face_id = suggestions.face_id AND person_id = suggestions.person_id);

CREATE TRIGGER face_added AFTER INSERT ON faces BEGIN UPDATE state SET activity = random(), scenery = random(); END;
CREATE TRIGGER face_removed AFTER DELETE ON faces BEGIN UPDATE state SET activity = random(), scenery = random(); END;
CREATE TRIGGER face_changed AFTER UPDATE OF photo_id, found_by, x, y, width, height ON faces
BEGIN UPDATE state SET activity = random(), scenery = random(); END;
CREATE TRIGGER photo_added AFTER INSERT ON photos BEGIN UPDATE state SET scenery = random(); END;
CREATE TRIGGER photo_removed AFTER DELETE ON photos BEGIN UPDATE state SET scenery = random(); END;
CREATE TRIGGER photo_changed AFTER UPDATE OF listed, taken, dated ON photos
WHEN (old.listed, old.taken, old.dated) IS NOT (new.listed, new.taken, new.dated)
BEGIN UPDATE state SET activity = random(), scenery = random(); END;
CREATE TRIGGER file_name_offered AFTER INSERT ON file_names WHEN NOT new.answered
BEGIN UPDATE state SET activity = random(); END;

CREATE TRIGGER answer_added AFTER INSERT ON face_answers WHEN new.status = 'enrolled'
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER answer_changed AFTER UPDATE ON face_answers WHEN 'enrolled' IN (old.status, new.status)
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER answer_removed AFTER DELETE ON face_answers WHEN old.status = 'enrolled'
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER person_added AFTER INSERT ON people BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER person_changed AFTER UPDATE ON people BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER person_removed AFTER DELETE ON people BEGIN UPDATE state SET revision = random(); END;

CREATE TRIGGER sighting_unnamed AFTER UPDATE OF person_id ON sightings
WHEN (new.person_id IS NULL AND NOT (SELECT strangers_pictures FROM sighting_settings))
    OR new.person_id IN (SELECT id FROM people WHERE NOT recognised)
BEGIN DELETE FROM sighting_thumbnails WHERE sighting_id = new.id; END;
"""
