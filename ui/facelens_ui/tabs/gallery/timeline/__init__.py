"""Photos in rows, by date."""
