import csv
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import facelens
from facelens.vision.photos import read_photo
from facelens_ui.cli.app import run
from tests.support.pictures import group_photo, holds

ROOT = Path(__file__).parents[2]


@pytest.fixture
def club(tmp_path, orl):
    for name, person in (("Ann", "s1"), ("=李雷", "s2")):
        (tmp_path / "club" / name).mkdir(parents=True)
        for number in (1, 2, 3):
            shutil.copy(orl / person / f"{number}.pgm", tmp_path / "club" / name)
    return tmp_path / "club"


def test_enrol_list_identify_and_forget(cli, club, orl, tmp_path):
    assert cli("people", "--json").lines == []
    for _ in range(2):
        enrolled = cli("enroll", club, "--json")
        assert (enrolled.status, [line["error"] for line in enrolled.lines]) == (0, [None] * 6)
    assert {line["name"]: line["faces"] for line in cli("people", "--json").lines} == {"Ann": 3, "=李雷": 3}

    placed = [(orl / person / "6.pgm", x, 80, 1.5) for person, x in (("s1", 30), ("s2", 240), ("s30", 450))]
    group = group_photo(tmp_path / "group.png", placed)
    (line,) = cli("identify", group, "--json", "--csv", tmp_path / "résultats.csv").lines
    faces = sorted(line["faces"], key=lambda face: face["box"])
    assert [face["name"] for face in faces] == ["Ann", "=李雷", None]
    assert all(holds(face["box"], x + 69, 170) for face, (_, x, _, _) in zip(faces, placed, strict=True))
    with (tmp_path / "résultats.csv").open(encoding="utf-8-sig") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {"Ann", "'=李雷", ""}
    assert "Ann" in cli("identify", group).out

    assert cli("forget", "Ann", "--yes").status == 0
    assert "Ann" not in cli("identify", group).out


def test_a_bad_file_gets_its_line_and_the_rest_goes_on(cli, club):
    (club / "Ann" / "0.jpg").write_text("broken")
    group_photo(club / "Ann" / "00 blank.png", [])
    enrolled = cli("enroll", club, "--json")
    errors = {Path(line["path"]).name: line["error"] for line in enrolled.lines if line["error"]}
    assert (enrolled.status, len(enrolled.lines), sorted(errors)) == (1, 8, ["0.jpg", "00 blank.png"])
    identified = cli("identify", club / "Ann", club / "absent.jpg", "--json")
    assert identified.status == 1
    outcomes = [(bool(line["error"]), len(line["faces"])) for line in identified.lines]
    assert sorted(outcomes) == [(False, 0), *[(False, 1)] * 3, (True, 0), (True, 0)]


def test_a_table_replaces_only_a_table(cli, club, tmp_path):
    cli("enroll", club)
    video, table = tmp_path / "party.mp4", tmp_path / "old.csv"
    for path in (video, table):
        path.write_text("precious")
    for command in (["identify", club / "Ann"], ["register"]):
        for target in (video, *(tmp_path / "library").glob("*.sqlite3")):
            assert cli(*command, "--csv", target).status == 2
        assert cli(*command, "--csv", table).status == 0
    assert (video.read_text(), len(cli("people", "--json").lines)) == ("precious", 2)
    assert "days present" in table.read_text("utf-8")


def test_any_path_works_for_photos_models_libraries_and_exports(club, models, tmp_path, themed):
    home = tmp_path / "Zoë's 写真 #1 50%?"[: -1 if sys.platform == "win32" else None]
    shutil.copytree(models, home / "modèles")
    photo = shutil.copy(club / "Ann" / "1.pgm", home / "顔.pgm")
    for command in (
        ["enroll", "--name", "Ann", photo],
        ["identify", photo, "--csv", home / "結果.csv"],
        ["compare", photo, photo, "--plot", home / "図.png"],
    ):
        assert run(list(map(str, ["--library", home / "図書", "--models", home / "modèles", *command]))) == 0
    assert "顔.pgm,Ann" in (home / "結果.csv").read_text("utf-8")
    assert read_photo(home / "図.png").size > (100, 100)


def test_compare_tells_same_from_different(cli, orl):
    first = orl / "s1" / "1.pgm"
    assert cli("compare", first, orl / "s1" / "3.pgm", "--json").lines[0]["same"] is True
    assert cli("compare", first, orl / "s10" / "1.pgm", "--json").lines[0]["same"] is False


@pytest.mark.parametrize(
    "arguments",
    [
        ["identify"],
        ["identify", "a.jpg", "--method", "magic"],
        ["identify", "a.jpg", "--set", "nothing=1"],
        ["identify", "a.jpg", "--preset", "nothing"],
        ["identify", "--csv", "a.jpg", "b.jpg"],
        ["compare", "--plot", "a.jpg", "b.jpg", "c.jpg"],
        ["enroll", "--name", " ", "a.jpg"],
        ["--risk", "5", "people"],
        ["--device", "abacus", "people"],
    ],
)
def test_wrong_usage_exits_with_2(cli, arguments):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert "Error" in result.err


def test_reading_creates_no_library(cli, orl, tmp_path):
    (line,) = cli("identify", orl / "s1" / "1.pgm", "--json").lines
    assert (line["faces"][0]["name"], line["faces"][0]["candidates"]) == (None, [])
    assert not (tmp_path / "library").exists()


def test_models_and_doctor_say_what_runs(cli, loaded):
    assert loaded.embedder.title in [line["name"] for line in cli("models", "--json").lines]
    checks = cli("doctor", "--json")
    assert checks.status == 0
    assert "CPU" in next(line["detail"] for line in checks.lines if line["check"] == "device")


def test_without_the_hub_it_says_why_and_carries_on_built_in(tmp_path, orl, capsys):
    assert run(["--library", str(tmp_path / "library"), "enroll", "--name", "Ann", str(orl / "s1" / "1.pgm")]) == 0
    assert "could not be downloaded" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display")
def test_without_a_display_the_window_says_so(cli, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    result = cli()
    assert result.status == 1
    assert "no display" in result.err


def test_the_demo_counts_its_answers_and_saves_its_pictures(cli, tmp_path, monkeypatch, themed):
    monkeypatch.setattr("facelens_ui.demo.display_problem", lambda: "There is no display.")
    result = cli("demo", "--output", tmp_path / "pictures")
    known, strangers = ([int(w) for w in line.split(":")[1].split()[::2]] for line in result.out.splitlines()[2:4])
    assert known[0] >= 130
    assert known[1] + strangers[1] <= 1
    assert len(list((tmp_path / "pictures").glob("*.png"))) == 4
    assert not (tmp_path / "library").exists()


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_no_connection_is_opened(tmp_path, models, club):
    """Traced at the system calls, since native libraries such as onnxruntime do not use Python's sockets."""
    script = f"""
        from facelens_ui.cli.app import run
        from facelens_ui.launch import application
        from facelens_ui.preferences import Preferences
        from facelens_ui.window import TABS, MainWindow

        library, models, club = {str(tmp_path / "library")!r}, {str(models)!r}, {str(club)!r}
        for command in (["enroll", club], ["identify", club], ["people"], ["models"], ["doctor"]):
            assert run(["--library", library, "--models", models, *command]) == 0
        app, window = application(), MainWindow(Preferences(library))
        for name in TABS:
            window.show_tab(name)
        while not window.context.jobs.idle:
            app.processEvents()
        window.close()
    """
    trace = ["strace", "--seccomp-bpf", "-f", "-e", "trace=socket,connect,sendto", "-o", tmp_path / "calls"]
    subprocess.run([*trace, sys.executable, "-c", textwrap.dedent(script)], check=True, cwd=ROOT, timeout=120)
    calls = (tmp_path / "calls").read_text()
    assert "exited with 0" in calls
    assert "AF_INET" not in calls


@pytest.mark.skipif(
    sys.platform != "win32", reason="Other systems' shells expand wildcards, and their files are not locked"
)
def test_on_windows_wildcards_expand_pipes_keep_names_and_an_open_csv_is_explained(workspace, models, orl, tmp_path):
    facelens.enroll(workspace, orl / "s1" / "1.pgm", "Łucja 李")
    command = [sys.executable, ROOT / "main.py", "--library", workspace.library.folder, "--models", models]
    command += ["identify", orl / "s1" / "1*.pgm", "--csv", tmp_path / "open.csv"]
    shown = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    assert "Łucja 李" in shown and "10.pgm" in shown
    with (tmp_path / "open.csv").open():
        assert b"open in another program" in subprocess.run(command, capture_output=True).stderr


def test_a_script_without_input_is_asked_nothing(tmp_path):
    (tmp_path / "members.csv").write_text("Name\nAnn\nBob\n")
    command = [sys.executable, ROOT / "main.py", "--library", tmp_path / "library"]
    command += ["members", "Club", "--import", tmp_path / "members.csv"]
    assert b"Bob" in subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
