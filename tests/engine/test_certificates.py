"""Encrypted streams: the system's authorities, and a camera's own certificate."""

import sys
from contextlib import closing, contextmanager

import pytest

from facelens.errors import SourceError
from facelens.video.certificates import UntrustedCertificate, trust
from facelens.video.reader import open_reader
from facelens.video.sources import Stream
from tests.support.certificates import Certificate
from tests.support.clips import Actor, Clip, swaying
from tests.support.streams import PROTOCOLS, MjpegServer, RtspServer


@pytest.fixture(scope="module")
def clip(orl):
    return Clip(orl, [Actor(4, swaying(88, 80, reach=3))], 2, (176, 160), rate=10)


@pytest.fixture(params=PROTOCOLS)
def serving(request, clip, tmp_path):
    @contextmanager
    def serve(certificate):
        if request.param == "rtsp":
            server = RtspServer(clip.save(tmp_path / "clip.mp4"), tmp_path, certificate)
        else:
            server = MjpegServer(clip, "door:s3cret", certificate)
        try:
            yield Stream.at(server.start().address)
        finally:
            server.kill()

    return serve


def first_size(stream):
    with closing(open_reader(stream)) as reader, closing(reader.frames()) as frames:
        return next(frames).size


@pytest.mark.skipif(sys.platform != "linux", reason="adds an authority as Linux does")
def test_the_systems_authorities_vouch_for_a_host_but_only_under_its_own_name(serving, clip, tmp_path, monkeypatch):
    authority = Certificate(tmp_path / "authority.pem", authority=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.path))
    with serving(Certificate(tmp_path / "right.pem", "127.0.0.1", authority)) as stream:
        assert first_size(stream) == clip.size
    with (
        serving(Certificate(tmp_path / "wrong.pem", "127.0.0.2", authority)) as stream,
        pytest.raises(UntrustedCertificate),
    ):
        first_size(stream)


def test_a_cameras_own_certificate_is_refused_until_it_is_trusted(serving, clip, tmp_path):
    with serving(certificate := Certificate(tmp_path / "camera.pem")) as stream:
        with pytest.raises(UntrustedCertificate, match="certificate of its own") as refusal:
            first_size(stream)
        assert refusal.value.fingerprint == certificate.fingerprint
        trust(stream, certificate.fingerprint)
        assert first_size(stream) == clip.size
        with pytest.raises(SourceError, match="password"):
            first_size(Stream.at(stream.address.replace("s3cret", "wrong")))


def test_another_certificate_than_the_trusted_one_is_sent_nothing(clip, tmp_path):
    with MjpegServer(clip, "door:s3cret", Certificate(tmp_path / "other.pem")) as server:
        trust(Stream.at(server.address), Certificate(tmp_path / "camera.pem").fingerprint)
        with pytest.raises(UntrustedCertificate, match="another certificate"):
            first_size(Stream.at(server.address))
    assert server.requests == []


def test_watch_trusts_only_the_fingerprint_that_it_is_given_and_remembers_it(clip, cli, tmp_path):
    with MjpegServer(clip, "door:s3cret", certificate := Certificate(tmp_path / "camera.pem")) as server:
        watch = ("watch", server.address, "--seconds", 0.3)
        refused = cli(*watch, "--trust", "00" * 32)
        assert (refused.status, server.requests) == (1, [])
        assert certificate.fingerprint in refused.err and "--trust" in refused.err and "s3cret" not in refused.err
        assert cli(*watch, "--trust", "yes").status == 2
        assert cli(*watch, "--trust", certificate.fingerprint.lower().replace(":", "")).status == 0
        assert cli(*watch).status == 0
    assert server.requests[-1]["Host"] == f"127.0.0.1:{server.port}"
