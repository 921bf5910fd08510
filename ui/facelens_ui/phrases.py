"""Wording that the window and the command line share."""

from facelens.errors import FaceLensError

BUILT_IN_LIMITS = "The built-in recognition suits only photos taken in like conditions."


def count(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"


def explain(error: BaseException) -> str:
    """An error in plain words."""
    if isinstance(error, FaceLensError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory."
    return f"Something unexpected went wrong ({type(error).__name__}: {error})."
