"""A time within a video, as text."""


def clock(seconds: float) -> str:
    """As a player shows it: 0:07, or 1:02:03."""
    minutes, whole = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{whole:02}" if minutes >= 60 else f"{minutes}:{whole:02}"
