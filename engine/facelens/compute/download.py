"""Fetching models from the Hugging Face hub: the only use that FaceLens makes of the internet."""

import io
import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from facelens.compute.catalogue import SIZE_TOLERANCE, KnownModel, default_models, sha256
from facelens.compute.folders import downloaded_models
from facelens.compute.model_files import chosen_embedder
from facelens.errors import ModelError
from facelens.files import scratch_beside
from facelens.progress import Progress, Step, silent

CONNECT_SECONDS = 4.0
ANSWER_SECONDS = 15.0

_NO_CONNECTION = "there is no connection to Hugging Face"
# The hub client keeps only whole chunks over a stall, and its own are a quarter of SFace.
_CHUNK_BYTES = 16 * 1024


def missing_models(folder: Path, models: Sequence[KnownModel] | None = None) -> list[KnownModel]:
    """Those that `folder` lacks, or holds in a damaged copy. By default, those that it needs."""
    if models is None:
        has_own = (chosen := chosen_embedder(folder)) and (folder / chosen).is_file()
        models = [each for each in default_models() if not (each.feed and has_own and each.file != chosen)]
    return [each for each in models if not (folder / each.file).is_file() or sha256(folder / each.file) != each.sha256]


def download_models(folder: Path, progress: Progress = silent, models: Sequence[KnownModel] | None = None) -> None:
    """Fetch what is missing. A file appears under its name only when it is whole and has the right hash.

    What has arrived of one that fails is kept, and the next attempt goes on from there.
    """
    for model in missing_models(folder, models):
        if not model.repository:
            raise ModelError(f"FaceLens does not download {model.title}. Get it from {model.page}")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # A damaged copy must not be loaded if this fails. In the user's own folder, it may be no damage.
            if folder == downloaded_models():
                (folder / model.file).unlink(missing_ok=True)
            _download(model, folder / model.file, progress)
        except OSError as error:
            raise ModelError(f"{model.title} could not be downloaded: {error.strerror or error}.") from error


def _download(model: KnownModel, target: Path, progress: Progress) -> None:
    kept = target.with_name(f".{target.name}.incomplete")
    scratch = scratch_beside(target)
    # Moving it keeps a second program from writing to it too.
    with suppress(FileNotFoundError):
        kept.rename(scratch)
    try:
        with _LimitedFile(scratch, model.size + SIZE_TOLERANCE) as file:
            transfer = _Transfer(model, file)
            while not transfer.ended():
                progress(Step(f"Downloading {model.title}", min(file.tell(), model.size), model.size))
        if sha256(scratch) == model.sha256:
            scratch.replace(target)
            progress(Step(f"Downloading {model.title}", model.size, model.size))
        elif transfer.error and not transfer.spoilt:
            raise OSError(_in_words(transfer.error)) from transfer.error
        else:
            scratch.unlink()
            raise OSError("the file arrived cut off or altered, so its hash is wrong")
    finally:
        with suppress(OSError):
            if scratch.stat().st_size:
                scratch.replace(kept)
            else:
                scratch.unlink()


class _LimitedFile(io.FileIO):
    """Closing it ends the transfer, at its next write."""

    def __init__(self, path: Path, limit: int) -> None:
        super().__init__(path, "a")
        self._limit = limit

    def write(self, data: Any) -> int:
        if self.tell() > self._limit:
            raise OverflowError
        return super().write(data)


class _Transfer:
    """On a thread, since looking up a host can outlast any socket's timeout."""

    def __init__(self, model: KnownModel, file: Any) -> None:
        self.error: Exception | None = None
        self._hub = _hub_client()
        self._connected = False
        self._url = self._hub.hf_hub_url(model.repository, model.file, endpoint=os.environ.get("HF_ENDPOINT"))
        self._deadline = time.monotonic() + CONNECT_SECONDS
        self._thread = threading.Thread(target=self._run, args=(file,), name="download", daemon=True)
        self._thread.start()

    @property
    def spoilt(self) -> bool:
        """Whether what has arrived is no start of the file: it is too long, or the server has nothing after it."""
        return isinstance(self.error, OverflowError) or _status(self.error) == 416

    def ended(self) -> bool:
        self._thread.join(0.05)
        if self._thread.is_alive() and not self._connected and time.monotonic() > self._deadline:
            raise OSError(_NO_CONNECTION)
        return not self._thread.is_alive()

    def _run(self, file: Any) -> None:
        def note(event: str, details: object) -> None:
            self._connected = self._connected or event.endswith(("connect_tcp.complete", "headers.started"))

        try:
            # One attempt without retries, so that a computer with no network hears so at once.
            self._hub.get_session().head(
                self._url, follow_redirects=False, timeout=ANSWER_SECONDS, extensions={"trace": note}
            )
            self._connected = True
            # Unlike `hf_hub_download`, it sends no token and no description of this computer.
            with self._hub.utils.disable_progress_bars():
                self._hub.file_download.http_get(self._url, file, resume_size=file.tell())
        except Exception as error:  # The clients' errors share no base class.
            self.error = error


def _hub_client() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    for name, value in os.environ.items():
        # GNOME's spelling, which the client refuses.
        if name.lower().endswith("_proxy") and value.startswith("socks://"):
            os.environ[name] = value.replace("socks", "socks5h", 1)
    import huggingface_hub.file_download

    huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE = _CHUNK_BYTES
    huggingface_hub.logging.set_verbosity_error()
    # A session keeps the proxy that it began with.
    huggingface_hub.close_session()
    return huggingface_hub


def _status(error: Exception | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _in_words(error: Exception) -> str:
    kind = type(error).__name__
    if status := _status(error):
        return f"the server answered {status}"
    # Its address may hold a password.
    if "proxy" in f"{kind} {error}".lower():
        return "the proxy refused, or is of a kind other than HTTP or SOCKS5"
    if kind.startswith("Connect"):
        return _NO_CONNECTION
    return "the server does not answer" if "Timeout" in kind else str(error).rstrip(".") or "the connection broke"
