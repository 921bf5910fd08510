"""A port on the loopback interface that leads into an encrypted connection."""

import select
import socket
import socketserver
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from facelens.errors import SourceError

# More than a TLS record holds, so that a read leaves nothing behind that `select` cannot see.
_READ_BYTES = 2**16
_POLL_SECONDS = 0.1


@contextmanager
def tunnel(connect: Callable[[], ssl.SSLSocket]) -> Iterator[int]:
    """Gives the port. Each visitor gets a connection from `connect`, or is turned away if that fails."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with suppress(OSError, SourceError), connect() as far:
                _relay(self.request, far)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def _relay(near: socket.socket, far: ssl.SSLSocket) -> None:
    """Until either side hangs up."""
    # A record without data, such as a session ticket, must not hold up the other direction.
    far.setblocking(False)
    while True:
        for ready in select.select([near, far], [], [])[0]:
            with suppress(ssl.SSLWantReadError):
                if not (data := ready.recv(_READ_BYTES)):
                    return
                (far if ready is near else near).sendall(data)
