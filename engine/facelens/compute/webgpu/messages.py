"""What FaceLens and the worker process say to each other: a line of JSON, and then the bytes that it announces."""

import json
from collections.abc import Sequence
from typing import IO, Any

Message = dict[str, Any]


def send(pipe: IO[bytes], message: Message, parts: Sequence[Any] = ()) -> None:
    """`parts` are bytes or contiguous arrays. They arrive joined."""
    views = [memoryview(part) for part in parts]
    pipe.write(json.dumps(message | {"bytes": sum(view.nbytes for view in views)}).encode() + b"\n")
    for view in views:
        pipe.write(view)
    pipe.flush()


def receive(pipe: IO[bytes]) -> tuple[Message, bytes]:
    """Raises EOFError if the other process has ended."""
    line = pipe.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    message = json.loads(line)
    size = message.pop("bytes")
    if len(body := pipe.read(size)) < size:
        raise EOFError
    return message, body
