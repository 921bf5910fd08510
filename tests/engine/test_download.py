import pytest

from facelens.compute import download
from facelens.compute.catalogue import default_models
from facelens.compute.download import download_models, missing_models
from facelens.errors import Cancelled, ModelError
from tests.support.hub import serving, socks_proxy

FILES = {model.file: model.file.encode() * 15_000 for model in default_models()}


@pytest.fixture
def hub(monkeypatch):
    with serving(monkeypatch, FILES) as hub:
        yield hub


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_whole_files_arrive_once_with_progress_and_no_token(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    steps = []
    download_models(tmp_path, steps.append)
    download_models(tmp_path)
    assert contents(tmp_path) == FILES
    assert steps[-1].done == steps[-1].total
    assert [path for path, _ in hub.requests] == [
        f"/{each.repository}/resolve/main/{each.file}" for each in default_models()
    ]
    assert not any("hf_private" in str(headers) for _, headers in hub.requests)


@pytest.mark.parametrize(
    ("fault", "words"),
    [("altered", "hash"), ("refused", "403"), ("silent", "answer|timed")],
)
def test_a_failure_says_why_leaves_nothing_and_can_be_repeated(hub, tmp_path, monkeypatch, fault, words):
    hub.fault = fault
    with monkeypatch.context() as hurried, pytest.raises(ModelError, match=words):
        hurried.setattr(download, "ANSWER_SECONDS", 0.3 if fault == "silent" else 30)
        download_models(tmp_path)
    assert contents(tmp_path) == {}
    hub.fault = None
    download_models(tmp_path)
    assert contents(tmp_path) == FILES


def test_an_unreachable_hub_is_a_clear_error(tmp_path):
    with pytest.raises(ModelError, match="could not be downloaded: there is no connection"):
        download_models(tmp_path)


def test_a_copy_that_was_cut_off_on_disk_is_fetched_again(hub, tmp_path):
    download_models(tmp_path)
    name = next(iter(FILES))
    (tmp_path / name).write_bytes(FILES[name][:100])
    assert [model.file for model in missing_models(tmp_path)] == [name]
    download_models(tmp_path)
    assert contents(tmp_path) == FILES


@pytest.mark.parametrize("fault", ["cut", "stall"])
def test_a_break_near_the_end_costs_only_the_end(fault, hub, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 0.5)
    hub.fault = fault
    download_models(tmp_path)
    assert contents(tmp_path) == FILES
    assert int(hub.requests[1][1]["Range"][6:-1]) > 0.9 * default_models()[0].size


def test_redirects_may_take_longer_than_connecting_may(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "CONNECT_SECONDS", 3)
    hub.fault = "detour"
    hub.delay = 1.6
    download_models(tmp_path, models=default_models()[:1])
    assert len(contents(tmp_path)) == 1


def test_a_cancelled_download_goes_on_where_it_stopped(hub, tmp_path):
    def cancel(step):
        if step.done > 0.9 * step.total:
            raise Cancelled

    hub.fault = "stall"
    with pytest.raises(Cancelled):
        download_models(tmp_path, cancel)
    assert missing_models(tmp_path) == default_models()
    download_models(tmp_path)
    assert contents(tmp_path) == FILES and "Range" in hub.requests[1][1]


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_it_goes_through_a_socks_proxy(scheme, hub, tmp_path, monkeypatch):
    with socks_proxy() as (port, asked):
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{port}")
        download_models(tmp_path)
    assert contents(tmp_path) == FILES and asked


def test_a_proxy_that_cannot_be_used_is_a_clear_error_without_its_password(tmp_path, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://me:s3cret@127.0.0.1:9")
    with pytest.raises(ModelError, match="proxy") as caught:
        download_models(tmp_path)
    assert "s3cret" not in str(caught.value)
