"""A model hub and a SOCKS proxy on loopback."""

import hashlib
import select
import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer
from types import SimpleNamespace

from facelens.compute.catalogue import manifest


def pretend(monkeypatch, files):
    """Make `files` (name: bytes) pass for their publishers' own."""
    for name, data in files.items():
        monkeypatch.setitem(manifest()["files"][name], "size", len(data))
        monkeypatch.setitem(manifest()["files"][name], "sha256", hashlib.sha256(data).hexdigest())


@contextmanager
def serving(monkeypatch, files):
    """Set `.fault` to "altered", "silent" or "refused", to "cut" or "stall" for one answer, or to "detour"."""
    hub = SimpleNamespace(fault=None, requests=[], delay=0)
    finished = threading.Event()
    pretend(monkeypatch, files)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            finished.wait(10) if hub.fault == "silent" else self.send_error(405)

        def do_GET(self):
            hub.requests.append((self.path, self.headers))
            fault, data = hub.fault, files[self.path.rpartition("/")[2]]
            if fault == "refused":
                return self.send_error(403)
            if fault == "detour" and not self.path.startswith("/cdn/cdn"):
                time.sleep(hub.delay)
                return self.answer(302, Location=f"/cdn{self.path}")
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            self.answer(206 if start else 200, len(data) - start)
            if fault in ("cut", "stall"):
                hub.fault = None
                self.wfile.write(data[start : len(data) * 95 // 100])
                return finished.wait(10 * (fault == "stall"))
            self.wfile.write((data[::-1] if fault == "altered" else data)[start:])

        def answer(self, status, length=0, **headers):
            self.send_response(status)
            for header in (headers | {"Content-Length": length}).items():
                self.send_header(*header)
            self.end_headers()

        def log_message(self, *_):
            pass

    with _running(ThreadingHTTPServer, Handler) as port:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port}")
        # The hub client's progress bar would leave a thread behind.
        monkeypatch.setattr("tqdm.tqdm.monitor_interval", 0)
        try:
            yield hub
        finally:
            finished.set()


@contextmanager
def socks_proxy():
    """Gives its port, and the list of the ports on loopback that it was asked for."""
    asked = []

    class Handler(StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            client = self.connection
            client.recv(64)
            client.sendall(b"\5\0")
            asked.append(int.from_bytes(client.recv(300)[-2:]))
            with socket.create_connection(("127.0.0.1", asked[-1])) as server, suppress(OSError):
                client.sendall(b"\5\0\0\1" + bytes(6))
                while data := (ready := select.select([client, server], [], [])[0][0]).recv(65536):
                    (server if ready is client else client).sendall(data)

    with _running(ThreadingTCPServer, Handler) as port:
        yield port, asked


@contextmanager
def _running(kind, handler):
    with kind(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
