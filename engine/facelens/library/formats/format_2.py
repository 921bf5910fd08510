"""What library format 2 adds to format 1. It has been released, so not a letter of its SQL may change."""

SCRIPT = """
-- It starts as the epoch, by which the library also knows its backups in format 1.
ALTER TABLE state ADD identity INTEGER NOT NULL DEFAULT 0;
UPDATE state SET identity = epoch;

-- What a person was called before a rename or a merge. Paths and sidecars may still spell it.
CREATE TABLE former_names (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    name TEXT NOT NULL
);
CREATE INDEX former_names_by_person ON former_names (person_id);
-- The undo history has them. A name that was merged away belongs to whoever got its faces.
INSERT INTO former_names (person_id, name)
SELECT DISTINCT people.id, renamed.value FROM changes AS renamed
JOIN steps ON steps.id = renamed.step_id AND NOT undone
JOIN people ON people.name NOT NULL AND (people.id = renamed.row OR people.id IN (
    SELECT person_id FROM changes AS moved JOIN faces ON faces.id = moved.row
    WHERE moved.step_id = renamed.step_id AND moved.place = 'faces.person_id' AND moved.value = renamed.row))
WHERE renamed.place = 'people.name' AND renamed.value NOT NULL;

-- Hashes of the file and folder names that spell an erased person. Stored paths hold these in their place.
CREATE TABLE hidden_path_parts (hash BLOB PRIMARY KEY) WITHOUT ROWID;

-- Tells the same picture in another file, and says nothing of the person in any other picture.
ALTER TABLE erased_boxes ADD fingerprint BLOB;

-- The templates of the faces that a model learnt from a folder, by which erasure finds it.
CREATE TABLE model_samples (
    model_id INTEGER PRIMARY KEY REFERENCES models ON DELETE CASCADE,
    key TEXT NOT NULL,
    safetensors BLOB NOT NULL
);

-- A video is a photo with a `duration`, and each of its faces first appears at a `moment`, both in seconds. The user
-- has `dated` some photos. One that is not `listed` has been cleared out, and is kept only for its named faces.
ALTER TABLE photos ADD duration REAL;
ALTER TABLE photos ADD dated TEXT;
ALTER TABLE photos ADD listed INTEGER NOT NULL DEFAULT 1;
ALTER TABLE faces ADD moment REAL;
ALTER TABLE paths ADD missing INTEGER NOT NULL DEFAULT 0;
ALTER TABLE scanned_folders ADD excluded INTEGER NOT NULL DEFAULT 0;
-- The face that the user chose to stand for the person.
ALTER TABLE people ADD portrait INTEGER;
-- The next scan reads every file's header again, for the dates and names that format 1 did not know.
UPDATE paths SET sidecar_stamp = '' WHERE sidecar_stamp NOT NULL;

-- In format 1, SR-CNN had no choice of where its descriptors are taken.
UPDATE models SET recipe = json_set(recipe, '$.settings.sampling', 'keypoints') WHERE method = 'sr-cnn';

-- The face network's estimate, from which portraits are chosen.
ALTER TABLE faces ADD quality REAL;
CREATE TRIGGER face_vouched_for AFTER UPDATE OF checked ON faces
BEGIN UPDATE state SET revision = random(); END;

-- A suggestion that is not `sure` is only put to the user as a maybe. An `automatic` one needs no answer.
ALTER TABLE suggestions ADD sure INTEGER NOT NULL DEFAULT 1;
ALTER TABLE suggestions ADD automatic INTEGER NOT NULL DEFAULT 0;
CREATE VIEW automatic_faces AS
SELECT faces.id, photo_id, suggestions.person_id, moment FROM suggestions JOIN faces ON faces.id = face_id
WHERE automatic AND status = 'unnamed' AND NOT EXISTS (
    SELECT 1 FROM rejections WHERE face_id = faces.id AND rejections.person_id = suggestions.person_id);

-- Scores between faces that share a photo, as float32, by the method whose features have the `key`.
CREATE TABLE stranger_scores (key TEXT PRIMARY KEY, scores BLOB NOT NULL);

-- What the XMP of one file, its `source`, last called a face. Until it is `answered`, a difference waits in Review.
CREATE TABLE xmp_names (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    face_id INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    source BLOB NOT NULL,
    name TEXT,
    doubt TEXT,
    answered INTEGER NOT NULL,
    UNIQUE (face_id, source)
);
CREATE TRIGGER xmp_name_offered AFTER INSERT ON xmp_names WHEN NOT new.answered
BEGIN UPDATE state SET activity = random(); END;

-- A video that was watched for the register. It `started` by the local clock, and `dated_by` says what told so.
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    path BLOB,
    started TEXT NOT NULL,
    dated_by TEXT NOT NULL
);
-- `trail` is JSON: where the face was in the recording, first in its best frame and then from its arrival on.
ALTER TABLE sightings ADD recording_id INTEGER REFERENCES recordings;
ALTER TABLE sightings ADD trail TEXT;
CREATE INDEX sightings_by_recording ON sightings (recording_id, ended) WHERE recording_id NOT NULL;
-- Whom a stranger nearly matched. Once the user has `answered` for a sighting, no watch changes its person.
ALTER TABLE sightings ADD maybe_id INTEGER REFERENCES people ON DELETE CASCADE;
ALTER TABLE sightings ADD answered INTEGER NOT NULL DEFAULT 0;
CREATE INDEX sightings_by_maybe ON sightings (maybe_id) WHERE maybe_id NOT NULL;
-- The highest id in `people` when it was named. Someone who came to the library later was not missed that day.
ALTER TABLE sightings ADD newest_person INTEGER;
-- Its best frame, if the user has enrolled that.
ALTER TABLE sightings ADD face_id INTEGER REFERENCES faces ON DELETE SET NULL;
CREATE INDEX sightings_by_face ON sightings (face_id) WHERE face_id NOT NULL;
ALTER TABLE sighting_settings ADD strangers_pictures INTEGER NOT NULL DEFAULT 0;
CREATE TRIGGER sighting_unnamed AFTER UPDATE OF person_id ON sightings
WHEN new.person_id IS NULL AND NOT (SELECT strangers_pictures FROM sighting_settings)
BEGIN DELETE FROM sighting_thumbnails WHERE sighting_id = new.id; END;
-- Someone whose enrolment was undone was still seen, as a stranger. Only an erasure takes sightings along.
CREATE TRIGGER nameless_person_dropped BEFORE DELETE ON people WHEN old.name IS NULL BEGIN
    UPDATE sightings SET person_id = NULL WHERE person_id = old.id;
    UPDATE sightings SET maybe_id = NULL WHERE maybe_id = old.id;
END;

-- A list of members exists for as long as it has one. Both days belong to the membership, and NULL leaves it open.
CREATE TABLE memberships (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id INTEGER REFERENCES people ON DELETE CASCADE,
    list TEXT NOT NULL,
    joined TEXT,
    left_on TEXT
);
CREATE INDEX memberships_by_person ON memberships (person_id);
"""
