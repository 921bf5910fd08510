"""Library format 3: its tables, and how a library of format 2 becomes one."""

from sqlite3 import Connection

from facelens.library.formats.format_3 import schema
from facelens.library.formats.format_3.answers import EarlierAnswers
from facelens.library.formats.format_3.register import RENAMED, migrate_register
from facelens.library.formats.scripts import run_script

# These tables of format 2 are dropped. Until the migration ends, each has a copy called old_faces and so on.
_REPLACED = (
    "state",
    "people",
    "former_names",
    "different_people",
    "photos",
    "faces",
    "xmp_names",
    "changes",
    "erased_names",
    "sightings",
    "models",
    "model_people",
)

# The answers within these rows are filled in afterwards.
_COPY = """
INSERT INTO state SELECT identity, epoch, revision, activity, (SELECT count(*) FROM old_erased_names),
    0, sorted_key, sorted_activity, sorted_afresh, 0 FROM old_state;

-- Format 2 wrote a date without a time as midnight. The next scan reads every file's date again.
INSERT INTO photos (id, digest, width, height, duration, scanned_by, listed, taken, taken_source)
SELECT id, digest, width, height, duration, scanned_by, listed, replace(substr(taken, 1, 19), 'T00:00:00', ''),
    iif(taken NOT NULL, 'metadata', NULL) FROM old_photos;
INSERT INTO contents SELECT digest, id, width, height FROM old_photos;
UPDATE paths SET sidecar_stamp = NULL, (digest, pixels, dating) = (
    SELECT digest, width * height, iif(taken NOT NULL, json_array(taken, taken_source, NULL), NULL)
    FROM photos WHERE id = paths.photo_id);
-- Some of these were decoded with their tiles shuffled, or turned twice. The next scan searches them again.
UPDATE photos SET scanned_by = '' WHERE scanned_by NOT NULL AND id IN (SELECT photo_id FROM paths
    WHERE lower(CAST(substr(path, -5) AS TEXT)) IN ('.heic', '.heif')
    OR lower(CAST(substr(path, -4) AS TEXT)) = '.jxl');

INSERT INTO faces SELECT id, photo_id, 'scan', x, y, width, height, angle, confidence, quality, moment FROM old_faces;
INSERT INTO file_names SELECT id, face_id, source, name, doubt, answered FROM old_xmp_names;
INSERT INTO erased_names (salt, hash) SELECT salt, hash FROM old_erased_names;

INSERT INTO sightings (id, started, ended, score, place, recording_id, trail, newest_person, face_id)
SELECT id, started, ended, score, place, recording_id, trail, newest_person, face_id FROM old_sightings;

INSERT INTO models
SELECT id, method, coalesce(json_extract(recipe, '$.preset'), 'default'), recipe, folder, safetensors FROM old_models;
INSERT INTO model_people (id, model_id, name) SELECT id, model_id, name FROM old_model_people;

DELETE FROM rejections;
DELETE FROM memberships;
DELETE FROM register_ticks;
"""


def migrate(db: Connection) -> None:
    answers = EarlierAnswers(db)
    last_numbers = db.execute("SELECT name, seq FROM sqlite_sequence").fetchall()
    for kind, name in db.execute("SELECT type, name FROM sqlite_master WHERE type IN ('view', 'trigger')").fetchall():
        db.execute(f"DROP {kind} {name}")
    for table in _REPLACED:
        db.execute(f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table}")
        db.execute(f"DROP TABLE {table}")

    run_script(db, schema.TABLES)
    run_script(db, _COPY)
    answers.store(db)
    migrate_register(db)
    db.execute("DELETE FROM suggestions WHERE person_id NOT IN (SELECT id FROM people)")
    run_script(db, schema.VIEWS_AND_TRIGGERS)

    # A number is never given out twice, even if its row has gone.
    db.execute("DELETE FROM sqlite_sequence")
    renamed = {"xmp_names": "file_names"} | RENAMED
    db.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", [(renamed.get(t, t), n) for t, n in last_numbers])
    for table in _REPLACED:
        db.execute(f"DROP TABLE old_{table}")
