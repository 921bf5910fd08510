"""Library format 1. It has been released, so not a letter of its SQL may change."""

SCRIPT = """
-- `revision` changes with the enrolled faces and their names, `activity` with anything about any face, and `epoch`
-- when face ids may be given out again. The last three say what `groups` and `suggestions` were worked out from.
CREATE TABLE state (
    epoch INTEGER NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    activity INTEGER NOT NULL DEFAULT 0,
    sorted_key TEXT NOT NULL DEFAULT '',
    sorted_activity INTEGER NOT NULL DEFAULT 0,
    sorted_afresh INTEGER NOT NULL DEFAULT 0
);
INSERT INTO state (epoch) VALUES (random());

-- A person without a name is kept only so that undo or redo can bring them back.
CREATE TABLE people (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE);

-- `scanned_by` is the detector that has listed all of its faces.
CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    taken TEXT,
    scanned_by TEXT
);

-- Paths are bytes, because a file's name need not be valid Unicode. Stamps tell whether files have changed.
CREATE TABLE paths (
    path BLOB PRIMARY KEY,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    stamp TEXT NOT NULL,
    sidecar_stamp TEXT
) WITHOUT ROWID;
CREATE INDEX paths_by_photo ON paths (photo_id);
CREATE TABLE scanned_folders (path BLOB PRIMARY KEY) WITHOUT ROWID;

-- The box is in pixels of the photo as a viewer shows it. The user has taken an `alone` face out of its group, and
-- has vouched for a `checked` one.
CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    status TEXT NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, width REAL NOT NULL, height REAL NOT NULL, angle REAL NOT NULL,
    confidence REAL NOT NULL,
    alone INTEGER NOT NULL DEFAULT 0,
    checked INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX faces_by_photo ON faces (photo_id);
CREATE INDEX faces_by_person ON faces (person_id, status, confidence);

-- Apart from `faces`, so that listing faces reads no pictures.
CREATE TABLE crops (
    face_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    detector TEXT NOT NULL,
    placement TEXT NOT NULL,
    jpeg BLOB NOT NULL
);

CREATE TABLE feature_keys (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE features (
    face_id INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    key_id INTEGER NOT NULL REFERENCES feature_keys ON DELETE CASCADE,
    safetensors BLOB NOT NULL,
    UNIQUE (face_id, key_id)
);

-- What FaceLens makes of the unnamed faces. Both can be worked out again.
CREATE TABLE groups (face_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE, number INTEGER NOT NULL);
CREATE TABLE suggestions (
    face_id INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    score REAL NOT NULL
);
CREATE INDEX suggestions_by_person ON suggestions (person_id);

-- What the user has said is wrong. A row with no `person_id` has been undone.
CREATE TABLE rejections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    face_id INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE CASCADE
);
CREATE INDEX rejections_by_face ON rejections (face_id, person_id);
CREATE INDEX rejections_by_person ON rejections (person_id);
CREATE TABLE different_people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    other_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE CASCADE
);

-- For each cell that a step changed, `changes` holds the value that undoing or redoing the step puts there.
CREATE TABLE steps (id INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0);
CREATE TABLE changes (
    place TEXT NOT NULL,
    row INTEGER NOT NULL,
    step_id INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    value,
    PRIMARY KEY (place, row, step_id)
) WITHOUT ROWID;
CREATE INDEX changes_by_step ON changes (step_id);

-- All that stays of an erased person, so that a scan passes them over: where they stood, and a salted hash.
CREATE TABLE erased_boxes (
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    x REAL NOT NULL, y REAL NOT NULL, width REAL NOT NULL, height REAL NOT NULL
);
CREATE INDEX erased_boxes_by_photo ON erased_boxes (photo_id);
CREATE TABLE erased_names (salt BLOB NOT NULL, hash BLOB NOT NULL);

CREATE TRIGGER face_added AFTER INSERT ON faces
BEGIN UPDATE state SET activity = random(), revision = iif(new.status = 'enrolled', random(), revision); END;
CREATE TRIGGER face_changed AFTER UPDATE OF person_id, status ON faces WHEN 'enrolled' IN (old.status, new.status)
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER face_removed AFTER DELETE ON faces
BEGIN UPDATE state SET activity = random(), revision = iif(old.status = 'enrolled', random(), revision); END;
CREATE TRIGGER person_renamed AFTER UPDATE ON people
BEGIN UPDATE state SET revision = random(); END;
CREATE TRIGGER person_removed AFTER DELETE ON people
BEGIN UPDATE state SET revision = random(); END;

-- A stranger's sighting has no person, and never a thumbnail.
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    started TEXT NOT NULL,
    ended TEXT NOT NULL,
    score REAL NOT NULL,
    place TEXT NOT NULL
);
CREATE INDEX sightings_by_end ON sightings (ended);
CREATE INDEX sightings_by_person ON sightings (person_id);

CREATE TABLE sighting_thumbnails (
    sighting_id INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- The user's own word on who was there, which overrules the sightings. After a merge, the later of two counts.
CREATE TABLE register_ticks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    day TEXT NOT NULL,
    present INTEGER NOT NULL
);
CREATE INDEX register_ticks_by_person ON register_ticks (person_id, day);

CREATE TABLE sighting_settings (thumbnail_days INTEGER NOT NULL);
INSERT INTO sighting_settings VALUES (30);

-- `folder` is NULL for a model trained on the library.
CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    method TEXT NOT NULL UNIQUE,
    recipe TEXT NOT NULL,
    folder BLOB,
    safetensors BLOB NOT NULL
);

-- A model's people, in the order of its scores: someone in the library, or else a sub-folder's name.
CREATE TABLE model_people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    name TEXT
);
CREATE INDEX model_people_by_person ON model_people (person_id);

-- The library faces that it learnt from, and whose they were then.
CREATE TABLE model_faces (
    model_id INTEGER NOT NULL REFERENCES models ON DELETE CASCADE,
    face_id INTEGER NOT NULL,
    owner INTEGER NOT NULL,
    PRIMARY KEY (model_id, face_id)
) WITHOUT ROWID;

CREATE VIEW models_by_person AS
SELECT model_id, people.id AS person_id FROM model_people
JOIN people ON people.id = person_id OR people.name = model_people.name
UNION SELECT model_id, faces.person_id FROM model_faces JOIN faces ON faces.id = face_id;

CREATE TRIGGER models_follow_erasure BEFORE DELETE ON people
BEGIN DELETE FROM models WHERE id IN (SELECT model_id FROM models_by_person WHERE person_id = old.id); END;
"""
