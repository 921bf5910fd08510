"""A web server on the loopback interface that takes posted arrivals."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SECRET = "x7Kq92mWv41zPd"


class Receiver:
    """It gives the `status`, and answers only while it is `awake`."""

    def __init__(self, status=200):
        self.posts = []
        self.status = status
        self.awake = threading.Event()
        self.awake.set()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                owner.posts.append((self.path, self.headers["Content-Type"], body))
                owner.awake.wait()
                self.send_response(owner.status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"http://127.0.0.1:{self._server.server_port}"
        self.address = f"{self.host}/api/webhook/{SECRET}"

    @property
    def names(self):
        return [body["name"] for _, _, body in self.posts]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *error):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()
