"""The SQLite store: its formats, its queries, undo and backup. It decides nothing about faces."""
