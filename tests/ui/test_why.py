"""Why? from every place that shows a name, and from the command line."""

import hashlib
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

import facelens
from facelens.workflows.explain import WhyQuestion, answer
from facelens_ui.figures.explanation import ExplanationDrawing, origin_of
from tests.support.clips import Actor, Clip
from tests.support.library import copy_photos, counts
from tests.support.ui import click, settle, visible_text

ANN = "<b>Ann</b>"


@pytest.fixture
def known(workspace, orl):
    for name, person in ((ANN, 4), ("Bob", 7)):
        facelens.enroll(workspace, [orl / f"s{person}" / f"{n}.pgm" for n in (1, 2, 3)], name)
    return workspace


@pytest.fixture
def ask(qtbot, known, window):
    def ask_why(name):
        settle(qtbot, window)
        click(window, name)
        settle(qtbot, window)
        return window.current_tab.why.explanation

    return ask_why


def test_from_identify_with_the_runner_up_and_the_keypoints_a_click_away(qtbot, ask, window, orl):
    window.show_tab("Identify").open_files([orl / "s4" / "6.pgm"])
    assert ask(f"Why {ANN}?").headline == f"This is {ANN}"
    tab = window.current_tab
    tab.why.against.setCurrentIndex(1)
    wanted = tab.why.against.currentData().id
    tab.why.against.activated.emit(1)
    settle(qtbot, window)
    assert tab.why.explanation.other.id == wanted
    QTest.mouseClick(
        tab.why.view, Qt.MouseButton.LeftButton, pos=tab.why.view.transform().map(QPointF(420, 580)).toPoint()
    )
    settle(qtbot, window)
    assert tab.why.explanation.headline == f"This is {ANN}, not Bob"
    tab.pages.setCurrentIndex(1)
    settle(qtbot, window)
    assert tab.keypoints.matches.sides[1].crop.face is tab.why.explanation.other.face


def test_from_a_persons_page(qtbot, ask, window):
    gallery = window.show_tab("Gallery")
    gallery.desk.show_person.emit("Bob")
    settle(qtbot, window)
    gallery.person.parts.setCurrentIndex(1)
    settle(qtbot, window)
    gallery.person.faces.grid.go_to(0)
    told = ask("Why?")
    assert told.headline == "This is Bob"
    assert told.subject.id not in [each.id for each in told.nearest]


def test_from_review(qtbot, ask, known, window, orl, tmp_path, no_automatic_names):
    (tmp_path / "pile").mkdir()
    shutil.copy(orl / "s7" / "6.pgm", tmp_path / "pile")
    facelens.scan(known, tmp_path / "pile")
    window.show_tab("Gallery").desk.review.emit(None)
    assert ask("Why?").headline == "Probably Bob"
    QTest.keyClick(window.current_tab.why.view, Qt.Key.Key_Escape)
    assert "Is this Bob?" in visible_text(window.current_tab)
    ask("Why?")
    click(window, "Yes, this is Bob")
    settle(qtbot, window)
    assert counts(known)["Bob"] == 4
    assert "All done" in visible_text(window.current_tab)


def test_the_words_agree_with_the_library_and_give_the_dates(known, orl):
    facelens.enroll(known, orl / "s30" / "1.pgm", "Bob", sure=True)
    facelens.set_date(known, [4, 5, 6], "1999-05-01")
    facelens.set_birthday(known, "Bob", "1990-01-01")
    misfiled = answer(known, WhyQuestion(7, "Bob"))
    assert misfiled.headline == "You named it Bob" and "would not get that name" in " ".join(misfiled.sentences)
    drawing = ExplanationDrawing(misfiled)
    assert drawing.titles == ("This face", "Bob at 9") and origin_of(misfiled.other).startswith("1 May 1999")
    facelens.reject_faces(known, [7], "Bob")
    assert answer(known, WhyQuestion(7)).headline == "Probably nobody whom you have named"


def test_no_rejects_the_face_and_a_group_is_explained_by_two_of_its_faces(qtbot, ask, known, window, orl, tmp_path):
    facelens.scan(known, copy_photos(orl, tmp_path / "pile", [22], [1, 2]))
    gallery = window.show_tab("Gallery")
    gallery.desk.review.emit(None)
    told = ask("Why?")
    assert ({told.subject.id, told.other.id}, told.verdict) == ({7, 8}, "same")
    assert not window.current_tab.reply.isVisible()
    click(window, "Back")
    gallery.desk.ask_why(4, "Bob")
    settle(qtbot, window)
    click(window, "No")
    settle(qtbot, window)
    assert (window.current_tab, counts(known)["Bob"]) == (gallery, 2)


def test_yes_adds_a_face_from_identify(qtbot, ask, known, window, orl):
    identify = window.show_tab("Identify")
    identify.open_files([orl / "s7" / "6.pgm"])
    ask("Why Bob?")
    click(window, "Yes, this is Bob")
    settle(qtbot, window)
    assert (window.current_tab, counts(known)["Bob"]) == (identify, 4)


def test_from_a_sighting(qtbot, ask, window, orl, tmp_path):
    live = window.show_tab("Live")
    live.open_files([Clip(orl, [Actor(4, (88, 80))], 1, (176, 160), rate=5).save(tmp_path / "clip.avi")])
    qtbot.waitUntil(lambda: any(each.thumbnail for each in live.watching.log.sightings.rows), timeout=60_000)
    live.watching.log.listing.setCurrentIndex(live.watching.log.sightings.index(0, 0))
    assert ask("Why?").name == ANN


def test_the_report_holds_the_models_the_settings_and_the_hashes(cli, themed, known, orl, tmp_path):
    photo, report = orl / "s4" / "6.pgm", tmp_path / "why.html"
    (told,) = cli("why", photo, "--json", "--report", report, "--plot", tmp_path / "why.svg").lines
    text = report.read_text("utf-8")
    for path in (photo, told["nearest"][0], known.models.files.embedder.path):
        assert hashlib.sha256(Path(path).read_bytes()).hexdigest() in text
    assert "Risk: 0.01" in text
    assert ANN not in text + (tmp_path / "why.svg").read_text("utf-8")
    assert (told["verdict"], told["runner_up"]["name"]) == ("same", "Bob")
    assert "left eye" in cli("why", photo).out
    assert cli("why", photo, "--report", photo).status == 2


def test_compare_adds_parts_only_when_asked(cli, themed, workspace, orl, tmp_path):
    photos = orl / "s4" / "1.pgm", orl / "s4" / "2.pgm"
    assert "parts" not in cli("compare", *photos, "--json", "--plot", tmp_path / "plot.png").lines[0]
    parts = {
        each["name"]: each["agreement"] for each in cli("compare", *photos, "--explain", "--json").lines[0]["parts"]
    }
    assert {"left eye", "right eye", "nose", "mouth"} < set(parts)
    returned = facelens.compare(workspace, *photos, explain=True).parts
    assert {part.name: part.agreement for part in returned} == pytest.approx(parts, abs=1e-4)


def test_one_face_under_all_methods_leads_to_each_ones_evidence(qtbot, known, window, orl, tmp_path):
    facelens.train(known, "pca-scg")
    tab = window.show_tab("Matches")
    tab.open_files([orl / "s7" / "6.pgm"])
    settle(qtbot, window)
    click(tab, "Ask every method who this is")
    settle(qtbot, window)
    assert "5 of 5 methods put Bob first" in visible_text(tab)
    assert visible_text(tab).count("It has not been trained.") == 3
    tab.export(tmp_path / "methods.csv", "csv")
    assert len((tmp_path / "methods.csv").read_text("utf-8").splitlines()) == 9
    click(tab, "Why, by PCA and SCG network?")
    settle(qtbot, window)
    assert "eigenfaces" in tab.why.view.accessibleDescription()
    tab.export(tmp_path / "why.svg", "svg")
    assert "Best guess: Bob" in (tmp_path / "why.svg").read_text("utf-8")

    tab.why.method.choose("sr-cnn")
    tab.why.method.activated.emit(0)
    settle(qtbot, window)
    assert "sr-cnn has no trained model" in visible_text(tab)
    assert (tab.why.isVisible(), tab.why.method.method) == (True, "pca-scg")
    window.context.announce_erasure()
    settle(qtbot, window)
    assert not tab.methods.opinions


def test_all_methods_in_a_terminal(cli, themed, known, orl):
    photo = orl / "s7" / "6.pgm"
    lines = cli("why", photo, "--all-methods", "--json").lines
    assert [(line["rank"], line["error"]) for line in lines[:4]] == [(1, None)] * 4
    assert "Rank of Bob" in cli("why", photo, "--all-methods").out
    assert cli("why", photo, "--all-methods", "--method", "sift").status == 2
    assert "Best guess: " in cli("identify", orl / "s35" / "1.pgm", "--guess").out
