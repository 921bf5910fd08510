import shutil
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from facelens.errors import LibraryError
from facelens.library.database import Library
from facelens.workflows import people
from facelens.workflows.enroll import enroll
from facelens_ui.tabs.gallery.file_list import Remark
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from tests.support.library import add_unnamed, copy_photos, counts, made_up_face, side_by_side
from tests.support.people_folders import people_folder
from tests.support.ui import captions, drop, find_button, visible_text
from tests.support.user import CTRL, Key


def fill(workspace, **faces):
    for name, number in faces.items():
        people.name_faces(workspace, add_unnamed(workspace, [made_up_face()] * number), name)


def test_a_dropped_folder_becomes_cards_and_skipped_photos_can_be_settled(start, orl, tmp_path, workspace):
    folder = people_folder(orl, tmp_path / "people", [2, 5], [1, 2])
    (folder / "s2/broken.jpg").write_text("no picture")
    side_by_side(orl, (6, 1), (7, 1)).save(folder / "s5/two.png")
    user = start()
    assert "What would you like to do?" in visible_text(user.tab)
    user.drop(folder)
    assert captions(user.tab.people.grid) == [("s2", "2 photos"), ("s5", "2 photos")]
    assert user.tab.desk.faces.get(user.tab.people.grid.tiles[0].picture)
    assert "Added 4 faces of 2 people. 2 files were skipped." in visible_text(user.tab)
    rows = user.tab.desk.files.rows
    assert ["several faces" in rows.topLevelItem(0).text(1), "not a picture" in rows.topLevelItem(1).text(1)] == [1, 1]

    user.click("Pick the face…")
    view = user.dialog.view
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=view.transform().map(QPointF(220, 100)).toPoint())
    user.click("Name this face")
    assert people.faces_of(workspace, "s5")[-1].box[0] > 150
    assert rows.topLevelItemCount() == 1


def test_loose_files_one_persons_folder_and_a_pasted_picture_ask_for_a_name(start, orl, tmp_path, workspace):
    user = start()
    user.drop(orl / "s2/1.pgm")
    user.enter("Ada")
    user.drop(copy_photos(orl, tmp_path / "Bob", [5], [1]))
    user.enter("")
    QApplication.clipboard().setImage(QImage(str(orl / "s6/1.pgm")))
    user.menu("Paste photo")
    user.enter("Cy")
    assert counts(workspace) == {"Ada": 1, "Bob": 1, "Cy": 1}
    user.click_tile(user.tab.people.grid, 0)
    user.drop(orl / "s2/2.pgm")
    assert len(user.tab.person.browser.view.ids) == 2


def test_folders_of_dates_do_not_become_people(start, orl, tmp_path, workspace):
    user = start()
    user.drop(copy_photos(orl, tmp_path / "archive/Summer 2019", [2], [1]).parent)
    user.click("Scan them")
    assert counts(workspace) == {}
    assert "1 photo" in user.tab.side_bar.state.text()
    assert "Nobody is in two photos yet" in visible_text(user.tab)


def test_an_import_can_be_cancelled(start, orl, workspace, qtbot):
    user = start()
    drop(user.window, orl)
    qtbot.waitUntil(user.tab.adder.job_bar.isVisible, timeout=60_000)
    user.click("Cancel")
    assert "Stopped." in visible_text(user.tab)
    assert len(counts(workspace)) < 40


def test_odd_names_stay_text_and_search_ignores_accents(start, workspace):
    fill(workspace, **{"<b>O'Neil</b>": 1, "Jos\u00e9": 1, "Jose\u0301": 1, "李雷": 1})
    user = start()
    user.search("jose")
    assert user.tab.page.name == "Jos\u00e9"
    user.press(Key.Key_Backspace)
    user.enter("<b>")
    assert "<b>O'Neil</b>" in visible_text(user.tab.person)
    labels = [label for label in user.tab.findChildren(type(user.tab.desk.notice.message)) if "<b>" in label.text()]
    assert {label.textFormat() for label in labels} == {Qt.TextFormat.PlainText}


def test_renaming_onto_a_name_offers_a_merge_that_can_be_undone(start, workspace):
    fill(workspace, Ada=2, Bob=1)
    user = start()
    user.click_tile(user.tab.people.grid, 1)
    user.press(Key.Key_F2)
    user.will_answer("Merge")
    user.enter("Ada")
    assert (counts(workspace), user.tab.page.name, len(user.tab.page.browser.view.ids)) == ({"Ada": 3}, "Ada", 3)
    user.press(Key.Key_Z, CTRL)
    assert counts(workspace) == {"Ada": 2, "Bob": 1}
    user.menu("Redo: Merge Bob into Ada")
    assert counts(workspace) == {"Ada": 3}


def test_faces_are_split_off_and_removed_and_a_person_is_erased(start, workspace):
    fill(workspace, Ada=4)
    user = start()
    user.click_tile(user.tab.people.grid, 0)
    user.press(Key.Key_K, CTRL)
    grid = user.tab.person.faces.grid
    user.click_tile(grid, 0)
    user.click_tile(grid, 2, CTRL)
    user.press(Key.Key_M, CTRL)
    user.enter("Eve")
    user.click_tile(grid, 0)
    user.press(Key.Key_Delete)
    assert counts(workspace) == {"Ada": 1, "Eve": 2}
    for answer, left in (("Cancel", {"Ada": 1, "Eve": 2}), ("Erase", {"Eve": 2})):
        user.menu("Erase…")
        user.click(answer)
        assert counts(workspace) == left
    assert captions(user.tab.people.grid) == [("Eve", "2 photos")]


def test_enter_takes_the_person_on_show_and_a_new_one_is_a_choice(start, workspace):
    fill(workspace, **{"Tony Blair": 1, "Anton": 1})
    faces = add_unnamed(workspace, [made_up_face()] * 2)
    user = start()
    for face, keys in zip(faces, ([], [Key.Key_Down]), strict=True):
        dialog = NameDialog(
            user.window.context, user.tab, "Who?", ("Move", partial(people.name_faces, workspace, [face]))
        )
        dialog.open()
        user.wait()
        QTest.keyClicks(dialog.field, "ton")
        listed = dialog.field.popup.model()
        assert [listed.index(row, 0).data() for row in range(listed.rowCount())] == ["Tony Blair", "New person “ton”"]
        assert find_button(dialog, "Add new person")
        for key in (*keys, Key.Key_Return):
            QTest.keyClick(dialog.field.popup, key)
        user.wait()
    assert counts(workspace) == {"Anton": 1, "ton": 1, "Tony Blair": 2}


def test_a_folder_of_several_people_is_added_only_on_the_users_word(start, workspace, orl, tmp_path):
    copy_photos(orl, tmp_path / "people/Class", (2, 5, 6, 7), [1])
    user = start()
    user.drop(tmp_path / "people")
    assert counts(workspace) == {}
    assert "4 photos may show somebody else" in user.tab.desk.notice.message.text()
    user.click("The names are right")
    assert counts(workspace) == {"Class": 4}


def test_an_erasure_that_may_have_left_traces_says_so(start, workspace, monkeypatch):
    def full_disk(library):
        raise LibraryError("The disk is full.")

    fill(workspace, Ada=2, Bob=2)
    monkeypatch.setattr(Library, "compact", full_disk)
    user = start()
    user.click_tile(user.tab.people.grid, 0)
    user.menu("Erase…")
    user.click("Erase")
    assert counts(workspace) == {"Bob": 2}
    assert user.tab.desk.notice.isVisible()
    assert "traces" in user.tab.desk.notice.message.text()


def test_a_persons_page_fits_a_small_screen_under_a_list_of_files(start, workspace, tmp_path):
    fill(workspace, Ada=2)
    user = start()
    user.click_tile(user.tab.people.grid, 0)
    user.tab.desk.notice.warn("Nine files were skipped.")
    user.tab.desk.files.show_remarks("Skipped files", [Remark(tmp_path, "No face was found.")] * 9)
    user.qtbot.wait(5)
    assert user.tab.window().minimumSizeHint().height() <= 660


def test_after_a_scan_people_shows_the_groups_that_wait_for_a_name(start, orl, tmp_path, workspace):
    copy_photos(orl, tmp_path / "pile", [5], [1, 2, 3])
    user = start()
    user.will_choose(copy_photos(orl, tmp_path / "pile", [6], [1, 2]))
    user.click("Choose a folder")
    waiting = user.tab.people.waiting
    user.qtbot.waitUntil(lambda: captions(waiting) == [("Who?", "3 faces"), ("Who?", "2 faces")], timeout=60_000)
    assert [place.title for place in user.tab.side_bar.folders.values()] == ["pile"]
    user.click_tile(waiting, 1)
    user.enter("Cy")
    assert counts(workspace) == {"Cy": 2}


def test_the_menu_backs_up_writes_sidecars_and_restores_a_damaged_library(start, orl, tmp_path, workspace):
    enroll(workspace, shutil.copy(orl / "s2/1.pgm", tmp_path), "Ada")
    user = start()
    user.will_answer("Write sidecars")
    user.menu("Write XMP sidecars")
    user.click("Close")
    assert "Ada" in (tmp_path / "1.pgm.xmp").read_text()
    user.will_choose(tmp_path / "saved.facelens")
    user.menu("Back up the library")
    user.click("Close")
    user.window.close()

    workspace.library.path.write_bytes(workspace.library.path.read_bytes()[:9000])
    user = start()
    assert "is damaged" in visible_text(user.tab)
    user.will_answer("Restore")
    user.menu("Restore a backup")
    user.click("Close")
    assert captions(user.tab.people.grid) == [("Ada", "1 photo")]
    assert "is damaged" not in visible_text(user.tab)
