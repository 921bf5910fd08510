"""The Training tab, used as a user would."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMenu

from facelens.methods.registry import MethodChoice, method_class, method_names
from facelens.workflows.enroll import enroll
from facelens.workflows.erase import forget
from facelens.workflows.train import delete_model, saved_models, train
from facelens_ui.tabs.training import evaluate_page, reproduce_page, train_page
from facelens_ui.tabs.training.settings_form import SettingsForm
from facelens_ui.widgets.pickers import MethodPicker
from tests.support.people_folders import people_folder
from tests.support.ui import click, drop, find_button, settle, visible_text


@pytest.fixture
def folder(orl, tmp_path):
    return people_folder(orl, tmp_path / "people", (1, 2, 3), (1, 2, 3))


@pytest.fixture
def tab(window, qtbot):
    tab = window.show_tab("Training")
    settle(qtbot, window)
    return tab


@pytest.mark.parametrize("name", method_names())
def test_the_form_gives_back_every_preset_unchanged(qtbot, themed, name):
    for preset in (None, *method_class(name).presets):
        form = SettingsForm(MethodChoice(name, preset, seed=4))
        qtbot.addWidget(form)
        assert form.choice == MethodChoice(name, preset, {}, 4)
        titles = {each.text() for each in form.findChildren(QLabel)}
        assert {option.title for option in method_class(name).options} <= titles


def test_train_retrain_and_delete(qtbot, window, tab, workspace, folder, orl, monkeypatch):
    assert not find_button(tab, "Train").isEnabled()
    assert "The library is empty" in visible_text(tab)
    enroll(workspace, folder)
    window.context.library_edited()
    settle(qtbot, window)
    assert "gives no names" in visible_text(tab)
    click(tab, "Train")
    settle(qtbot, window)
    assert "eigenfaces" in visible_text(tab)

    enroll(workspace, orl / "s4" / "1.pgm", "Dan")
    window.context.library_edited()
    settle(qtbot, window)
    assert "Out of date" in visible_text(tab)
    click(tab, "Retrain PCA and SCG network")
    settle(qtbot, window)
    assert "Out of date" not in visible_text(tab)
    error = tab.training.curves.views[0]
    qtbot.waitUntil(lambda: len(error.chart.series) == 4)
    assert error.chart.log_y
    assert [series.faint for series in error.chart.series] == [False, False, True, True]

    monkeypatch.setattr(train_page, "confirm", lambda *_: True)
    click(tab, "Delete PCA and SCG network")
    settle(qtbot, window)
    assert not saved_models(workspace)


def test_open_identify_chooses_the_method_just_trained(qtbot, window, tab, folder):
    drop(window, folder)
    settle(qtbot, window)
    click(tab, "Train")
    settle(qtbot, window)
    click(tab, "Open Identify")
    assert window.current_tab.findChild(MethodPicker).method == "pca-scg"


def test_the_papers_model_is_offered_beside_the_default_one_and_guesses(qtbot, window, tab, workspace, folder, orl):
    train(workspace, "pca-scg", folder)
    tab.bench.choices["pca-scg"] = MethodChoice("pca-scg", "paper", {"iterations": 200})
    drop(window, folder)
    settle(qtbot, window)
    click(tab, "Train")
    settle(qtbot, window)
    assert "It would name none of your people's new photos" in visible_text(tab)
    click(tab, "Open Identify")
    identify = window.current_tab
    identify.open_files([orl / "s2" / "5.pgm"])
    settle(qtbot, window)
    assert identify.method.currentText() == "PCA and SCG network (paper)"
    assert identify.result.panel.name.text() == "Best guess: s2"
    identify.guess.click()
    settle(qtbot, window)
    assert identify.result.panel.name.text() == "Unknown"
    delete_model(workspace, "pca-scg", "paper")
    window.context.library_edited()
    settle(qtbot, window)
    assert (identify.method.method, identify.method.count()) == ("pca-scg", len(method_names()))


def test_epochs_and_trees_never_share_an_axis(qtbot, window, tab, folder):
    drop(window, folder)
    settle(qtbot, window)
    click(tab, "Train")
    settle(qtbot, window)
    tab.bench.choices["sr-cnn"] = MethodChoice("sr-cnn", "compact", {"epochs": 2, "trees": 5, "rehearsals": 0})
    tab.training.method.setCurrentIndex(tab.training.method.findData("sr-cnn"))
    settle(qtbot, window)
    click(tab, "Train")
    settle(qtbot, window)
    curves, shown = tab.training.curves, []
    for unit in range(curves.units.count()):
        curves.units.setCurrentIndex(unit)
        (series,) = curves.views[0].chart.series
        shown.append((curves.views[0].chart.x_label, list(series.x)))
    assert shown == [("Epoch", [1, 2]), ("Tree", [1, 2, 3, 4, 5])]


def test_the_sample_faces_are_offered_for_reproducing(qtbot, window, tab):
    tab.modes.setCurrentIndex(2)
    assert not find_button(tab.reproducing, "Reproduce").isEnabled()
    click(tab, "Use the sample faces")
    assert "Data sets: ORL." in visible_text(tab)
    assert find_button(tab.reproducing, "Reproduce").isEnabled()


def test_cancel_stops_training_and_saves_nothing(qtbot, window, tab, workspace, folder):
    tab.bench.choices["pca-scg"] = MethodChoice("pca-scg", settings={"optimizer": "descent", "iterations": 100_000})
    drop(window, folder)
    settle(qtbot, window)
    click(tab, "Train")
    qtbot.waitUntil(lambda: bool(tab.training.curves.runs[-1].axes), timeout=60_000)
    click(tab, "Cancel")
    settle(qtbot, window)
    assert not saved_models(workspace)


def test_evaluate_export_open_a_wrong_case_and_erase(qtbot, window, tab, workspace, folder, tmp_path, monkeypatch):
    (folder / "s1" / "3.pgm").replace(folder / "s2" / "4.pgm")
    enroll(workspace, folder, sure=True)
    tab.modes.setCurrentIndex(1)
    panel, results = tab.evaluating.panel, tab.evaluating.results
    click(tab, "Evaluate")
    settle(qtbot, window)
    assert "at least 4 different photos" in visible_text(tab)

    panel.plan["per_person"].value = 1
    panel.methods["pca-scg"].setChecked(False)
    click(tab, "Evaluate")
    settle(qtbot, window)
    assert results.table.item(0, 0).text() == "Face embedding"
    for index in range(results.views.count()):
        results.views.setCurrentIndex(index)
    settle(qtbot, window)
    assert results.cases.count() > 0

    monkeypatch.setattr(evaluate_page, "pick_save_path", lambda *_: tmp_path / "report.html")
    tab.export_menu.aboutToShow.emit()
    tab.export_menu.actions()[0].trigger()
    qtbot.waitUntil((tmp_path / "report.html").exists, timeout=60_000)

    with qtbot.waitSignal(window.context.show_matches):
        results.cases.itemActivated.emit(results.cases.item(0))
    settle(qtbot, window)
    forget(workspace, "s1")
    window.context.announce_erasure()
    assert (results.evaluation, results.cases.count()) == (None, 0)


def test_a_paper_is_reproduced_and_exported(qtbot, window, tab, orl, tmp_path, monkeypatch):
    people_folder(orl, tmp_path / "data" / "orl", (1, 2), range(1, 7))
    tab.modes.setCurrentIndex(2)
    drop(window, tmp_path / "data")
    settle(qtbot, window)
    page = tab.reproducing
    for name, box in page.papers.items():
        box.setCheckState(0, Qt.CheckState.Checked if name == "pca-scg" else Qt.CheckState.Unchecked)
    click(page, "Reproduce")
    settle(qtbot, window)
    assert [result.number for result in page.results][:2] == ["Figure 5", "Figure 6"]
    assert "quick" in visible_text(page)
    assert "PCA and SCG network\nFigure 5: Error of gradient descent" in visible_text(page)
    page.list.setCurrentItem(page.papers["pca-scg"].child(3))
    assert page.view.table.item(2, 0).text() == "Mean"

    monkeypatch.setattr(reproduce_page, "pick_folder", lambda *_: tmp_path)
    page.fill_exports(menu := QMenu(page))
    menu.actions()[0].trigger()
    assert "quick" in (tmp_path / "FaceLens papers" / "index.html").read_text("utf-8")
