"""Telling another program, such as Home Assistant, of each arrival."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from queue import Full, Queue
from typing import Any

from facelens.errors import FaceLensError, UsageError
from facelens.video.sources import Stream

_TIMEOUT_SECONDS = 5.0
_CLOSING_SECONDS = 2.0
_MOST_WAITING = 100


def receiver_at(address: str) -> Stream:
    """Like a camera's, the address may hold a secret, so only its `title` is ever shown."""
    if not address.strip().lower().startswith(("http://", "https://")):
        raise UsageError("The address for arrivals starts with http:// or https://.")
    return Stream.at(address)


def post(receiver: Stream, message: Mapping[str, Any]) -> None:
    """Straight to that address: through no proxy, and following no redirection. Raises `FaceLensError`."""
    # All slow to import.
    import ssl

    import httpx2
    import truststore

    trusted = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with httpx2.stream(
            "POST", receiver.address, json=message, timeout=_TIMEOUT_SECONDS, verify=trusted, trust_env=False
        ) as answer:
            problem = None if answer.is_success else f"answered with the status {answer.status_code}"
    except httpx2.TimeoutException:
        problem = "does not answer"
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        problem = "has a certificate that is not trusted" if "CERTIFICATE" in str(error) else "cannot be reached"
    # Not within the handler: the library's own error spells the whole address.
    if problem:
        raise FaceLensError(f"{receiver.title} {problem}.")


class Poster:
    """Posts on a thread of its own, so that `send` never waits. What cannot be delivered is dropped.

    `warn` is told, on that thread, when the receiver stops taking arrivals.
    """

    def __init__(self, receiver: Stream, warn: Callable[[str], object]) -> None:
        self._receiver = receiver
        self._warn = warn
        self._waiting: Queue[Mapping[str, Any] | None] = Queue(_MOST_WAITING)
        self._given_up = False
        self._thread = threading.Thread(target=self._run, name="facelens-poster", daemon=True)
        self._thread.start()

    def send(self, message: Mapping[str, Any]) -> None:
        with suppress(Full):
            self._waiting.put_nowait(message)

    def close(self, wait: bool = True) -> None:
        """What is on its way gets a moment more, if the caller can `wait`."""
        with suppress(Full):
            self._waiting.put_nowait(None)
        self._thread.join(_CLOSING_SECONDS if wait else 0)
        if wait and self._thread.is_alive():
            self._warn(f"{self._receiver.title} is slow, so the last arrivals may not have been posted.")
        self._given_up = True

    def _run(self) -> None:
        failing = False
        while not self._given_up and (message := self._waiting.get()) is not None:
            try:
                post(self._receiver, message)
                failing = False
            except FaceLensError as error:
                if not (failing or self._given_up):
                    self._warn(f"Arrivals are not being posted: {error}")
                failing = True
