"""Running the SQL of a migration."""

import sqlite3


def run_script(db: sqlite3.Connection, script: str) -> None:
    """Like `executescript`, which would commit the open transaction first."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
