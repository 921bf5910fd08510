"""Real streams on the loopback interface, which a test can stall and kill."""

import base64
import contextlib
import itertools
import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from facelens.vision.photos import encode_jpeg

# mediamtx is needed in CI only.
PROTOCOLS = ["mjpeg", "rtsp"] if os.environ.get("CI") == "true" or shutil.which("mediamtx") else ["mjpeg"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)
    return result


class MjpegServer:
    """Serves a clip in a loop, as an IP camera does. `sent` has the moment at which each frame last went out."""

    def __init__(self, clip, login="", certificate=None):
        self.port = free_port()
        self.certificate = certificate
        self.address = f"http{'s' * bool(certificate)}://{login}{'@' * bool(login)}127.0.0.1:{self.port}/video"
        self.requests = []
        self.viewers, self.stalled = 0, False
        self.sent = {}
        self.flowing = threading.Event()
        self.flowing.set()
        self._login = f"Basic {base64.b64encode(login.encode()).decode()}" if login else None
        self._server = None
        self.show(clip)

    def show(self, clip):
        self._rate, self._jpegs = clip.rate, [encode_jpeg(frame.pixels, 85) for frame in clip.frames()]

    def start(self):
        owner = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                owner._answer(self)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if self.certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self.certificate.path)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def kill(self):
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.server_close()

    __enter__ = start

    def __exit__(self, *error):
        self.kill()

    def _answer(self, request):
        self.requests.append(request.headers)
        allowed = request.headers["Authorization"] == self._login
        request.send_response(200 if allowed else 401)
        request.send_header("WWW-Authenticate", 'Basic realm="camera"')
        request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        request.end_headers()
        if allowed:
            self.viewers += 1
            with contextlib.suppress(OSError):
                self._send_frames(request)
            self.viewers -= 1

    def _send_frames(self, request):
        due = time.monotonic()
        for number in itertools.count():
            jpegs = self._jpegs
            jpeg = jpegs[number % len(jpegs)]
            head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            self.sent[number % len(jpegs)] = time.monotonic()
            # A stall or a kill strikes in the middle of a frame.
            request.wfile.write(head + jpeg[:500])
            while request.server is self._server and not self.flowing.wait(0.05):
                self.stalled = True
            if request.server is not self._server:
                return
            request.wfile.write(jpeg[500:] + b"\r\n")
            due = max(due + 1 / self._rate, time.monotonic())
            time.sleep(max(due - time.monotonic(), 0))


class RtspServer:
    """mediamtx, fed with a file in a loop by ffmpeg."""

    def __init__(self, video, folder, certificate=None):
        self.port = free_port()
        self.address = self._plain = f"rtsp://door:s3cret@127.0.0.1:{self.port}/camera"
        self.processes = []
        self._video = video
        self._settings = folder / "mediamtx.yml"
        others = "".join(f"{protocol}: no\n" for protocol in ("rtmp", "hls", "webrtc", "srt"))
        if certificate:
            self.address = f"rtsps://door:s3cret@127.0.0.1:{(port := free_port())}/camera"
            others += f"rtspEncryption: optional\nrtspsAddress: 127.0.0.1:{port}\n"
            others += f"rtspServerKey: {certificate.path}\nrtspServerCert: {certificate.path}\n"
        self._settings.write_text(
            f"{others}logLevel: error\nrtspAddress: 127.0.0.1:{self.port}\nrtspTransports: [tcp]\npaths:\n  camera:\n"
            "authInternalUsers:\n- {user: door, pass: s3cret, permissions: [action: publish, action: read]}\n"
        )

    def start(self):
        self.processes = [subprocess.Popen(["mediamtx", self._settings], cwd=self._settings.parent)]
        wait_until(self._listening)
        feed = ["-re", "-stream_loop", "-1", "-i", self._video, "-c:v", "libx264", "-preset", "ultrafast"]
        feed += ["-tune", "zerolatency", "-g", "10", "-f", "rtsp", "-rtsp_transport", "tcp", self._plain]
        self.processes.append(subprocess.Popen(["ffmpeg", "-nostdin", "-v", "quiet", *feed]))
        probe = ["ffprobe", "-v", "quiet", "-rtsp_transport", "tcp", "-analyzeduration", "1", self._plain]
        wait_until(lambda: subprocess.run(probe).returncode == 0)
        return self

    def kill(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
