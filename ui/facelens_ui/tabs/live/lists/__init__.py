"""A list's pages: its register, its members and its timetable."""
