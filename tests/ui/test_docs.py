"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from facelens.methods.recognizer import Recognizer
from tests.support.pictures import group_photo

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page, language):
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL))


@pytest.fixture
def readers_folder(tmp_path, orl, models, monkeypatch):
    for name, person in (("Ann", "s1"), ("Bob", "s2")):
        shutil.copytree(orl / person, tmp_path / "people" / name, ignore=shutil.ignore_patterns("[5-9].pgm"))
    shutil.copytree(orl / "s1", tmp_path / "photos", ignore=shutil.ignore_patterns("[1-6].pgm"))
    group_photo(tmp_path / "cat.jpg", [(orl / "s5" / "1.pgm", 250, 80, 1.5)])
    group_photo(tmp_path / "party.jpg", [(orl / "s2" / "6.pgm", 30, 80, 1.5), (orl / "s5" / "2.pgm", 250, 80, 1.5)])
    shutil.copytree(models, tmp_path / "models")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/command-line.md"])
def test_the_commands_run(readers_folder, cli, themed, page):
    commands = [shlex.split(line, comments=True) for line in examples(page, "sh").splitlines()]
    results = [cli(*command[1:]) for command in commands if command[:1] == ["facelens"]]
    assert {result.status for result in results} == {0}
    assert any("Bob" in result.out for result in results)


def test_the_python_examples_run(readers_folder, capsys):
    exec(examples("docs/python.md", "python"), {})
    printed = capsys.readouterr().out
    assert "party.jpg Bob" in printed
    assert printed.endswith("Stopped\n")


def test_the_example_method_recognises(loaded, orl_face):
    defined = {}
    exec(examples("docs/architecture.md", "python"), defined)
    method = defined["Pixels"](loaded)
    enrolled = method.describe([orl_face(person, n) for person in range(1, 7) for n in (1, 2, 3)])
    recognizer = Recognizer.fit(method, enrolled, [f"s{person}" for person in range(1, 7) for _ in range(3)])
    assert recognizer.identify(method.describe([orl_face(2, 5)]))[0].candidates[0].name == "s2"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
