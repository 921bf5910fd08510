"""Whom an https or rtsps stream may come from.

That is a host which the system's authorities vouch for, or else the one certificate that the user has trusted for it.
"""

import hashlib
import re
import socket
import ssl
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from facelens.errors import SourceError, UsageError
from facelens.video.source_settings import changing_settings, read_settings
from facelens.video.sources import Stream
from facelens.video.tunnel import tunnel

_CONNECT_SECONDS = 5.0
# On Linux, FFmpeg looks for the authorities only where Red Hat keeps them.
_LINUX_AUTHORITIES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem")


class UntrustedCertificate(SourceError):
    """Nothing has been sent to the host, so its password is safe."""

    def __init__(self, stream: Stream, fingerprint: str) -> None:
        self.stream = stream
        self.fingerprint = fingerprint
        if _trusted(stream):
            trouble = "now shows another certificate than the one that you trusted, so it may be another device."
        else:
            trouble = "has a certificate of its own, which no authority on this computer vouches for."
        super().__init__(
            f"{stream.title} {trouble} Trust it if the camera's settings show this SHA-256 fingerprint: {fingerprint}"
        )


def trust(stream: Stream, fingerprint: str) -> None:
    """From now on, its host must show the certificate that has this SHA-256 fingerprint."""
    fingerprint = parse_fingerprint(fingerprint)
    with changing_settings() as settings:
        settings.certificates[_host_key(stream)] = fingerprint


def trust_if_shown(stream: Stream, fingerprints: Container[str]) -> None:
    """Trust its certificate, if that needs trusting and has one of the fingerprints."""
    try:
        check_certificate(stream)
    except UntrustedCertificate as shown:
        if shown.fingerprint in fingerprints:
            trust(stream, shown.fingerprint)


def parse_fingerprint(text: str) -> str:
    """As browsers show it, in pairs of capitals with colons."""
    digits = re.sub(r"[\s:]", "", text)
    if not re.fullmatch(r"[0-9a-fA-F]{64}", digits):
        raise UsageError("A SHA-256 fingerprint has 64 digits from 0 to F, with or without colons.")
    return bytes.fromhex(digits).hex(":").upper()


@contextmanager
def secured(stream: Stream) -> Iterator[tuple[str, dict[str, str]]]:
    """The address that FFmpeg is to open, and its options."""
    options = {"tls_verify": "1"} | _authorities()
    # FFmpeg cannot be held to one certificate, and checks none for a playlist's parts, which get the password too.
    playlist_with_login = stream.encrypted and stream.login and ".m3u8" in stream.resource
    if not (_trusted(stream) or playlist_with_login):
        yield stream.address, options
        return
    with tunnel(partial(_connect_checked, stream)) as port:
        plain = {"http_proxy": "none", "headers": f"Host: {stream.host}\r\n", "rtsp_transport": "tcp"}
        yield stream.moved(stream.protocol.removesuffix("s"), f"127.0.0.1:{port}"), options | plain


def check_certificate(stream: Stream) -> None:
    """Raises if the certificate is why the stream did not open. FFmpeg does not tell."""
    if stream.encrypted:
        with suppress(OSError, OverflowError, UnicodeError):
            _connect_checked(stream).close()


def _connect_checked(stream: Stream) -> ssl.SSLSocket:
    import truststore

    if not _trusted(stream):
        with suppress(ssl.SSLCertVerificationError):
            return _connect(stream, truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    return _connect_to_trusted(stream)


def _connect_to_trusted(stream: Stream) -> ssl.SSLSocket:
    """The fingerprint is the whole check, since a camera's certificate seldom has the right name or dates."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    connection = _connect(stream, context)
    fingerprint = parse_fingerprint(hashlib.sha256(connection.getpeercert(binary_form=True) or b"").hexdigest())
    if fingerprint != _trusted(stream):
        connection.close()
        raise UntrustedCertificate(stream, fingerprint) from None
    return connection


def _connect(stream: Stream, context: ssl.SSLContext) -> ssl.SSLSocket:
    with socket.create_connection(stream.endpoint, _CONNECT_SECONDS) as plain:
        return context.wrap_socket(plain, server_hostname=stream.endpoint[0])


def _trusted(stream: Stream) -> str | None:
    return read_settings().certificates.get(_host_key(stream)) if stream.encrypted else None


def _host_key(stream: Stream) -> str:
    return "{}:{}".format(*stream.endpoint)


def _authorities() -> dict[str, str]:
    """On Windows and macOS, FFmpeg asks the system itself."""
    files = (ssl.get_default_verify_paths().cafile, *_LINUX_AUTHORITIES) if sys.platform == "linux" else ()
    return next(({"ca_file": file} for file in files if file and Path(file).is_file()), {})
