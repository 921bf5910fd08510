"""The viewer's side panel: who is in the photo, and when and where it was taken."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QEnterEvent, QFont, QFontMetrics, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from facelens.video.clock import clock
from facelens.workflows import people
from facelens.workflows.records import ShownFace, Status
from facelens_ui.phrases import count
from facelens_ui.search.terms import face_term, folder_term
from facelens_ui.tabs.gallery import photo_actions
from facelens_ui.tabs.gallery.box_view import DRAWING_HINT
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.scene import Scene
from facelens_ui.theme import GAP, colours, font, icon
from facelens_ui.widgets.basics import button, clear, column, frame, inset, label, plain_tip, row, scrolling
from facelens_ui.widgets.images import paint_picture
from facelens_ui.widgets.name_field import NameField
from facelens_ui.widgets.pills import PaintedButton, side_heading

WHO = "Who is this?"

_WIDTH = 296
_MOST_UNNAMED = 5


class ViewerPanel(QFrame):
    face_chosen = Signal(object)
    """An index among the scene's faces, or None."""
    face_pointed = Signal(object)
    box_named = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._face: ShownFace | None = None
        self.setProperty("kind", "panel")
        self.setFixedWidth(_WIDTH)
        self._people = column(gap=2)
        self._facts = column(gap=0)
        self._remark = label(kind="caption", wrap=True)
        self._remark.setContentsMargins(10, 4, 10, 4)

        self.field = NameField(desk.context)
        self._yes = button("Yes", "check", partial(self._answer, people.name_faces), "primary", "Ctrl+Return")
        self._no = button("No", "close", partial(self._answer, people.reject_faces), shortcut="Ctrl+R")
        self._page = button("Their page", None, self._show_person, "link")
        links = row(
            button("Why?", None, self._explain, "link", "Ctrl+I"),
            button("Find this face", None, self._search, "link", "Ctrl+Shift+F"),
            self._page,
            None,
            gap=14,
        )
        self._links = frame("", links)
        answers = column(row(self._yes, self._no), self.field, self._links, gap=GAP + 2)
        self._answers = frame("", inset(answers, 10, 4, 10, 12))
        self._answers.hide()
        self.field.entered.connect(self._name)
        self._before = column(gap=2)
        content = column(
            side_heading("People", 12),
            self._before,
            self._answers,
            self._people,
            self._remark,
            side_heading("Photo"),
            self._facts,
            None,
            gap=2,
        )
        self.setLayout(column(scrolling(inset(content, 14, 12, 14, 12))))
        desk.small_faces.arrived.connect(self.update)

    def show_scene(self, scene: Scene | None, chosen: int | None, drawing: bool) -> None:
        """The answers stand under the `chosen` face's row."""
        for rows in (self._before, self._people, self._facts):
            clear(rows)
        faces = scene.faces if scene else []
        earlier = self._face
        self._face = None if chosen is None else faces[chosen]
        if not (earlier and self._face and earlier.record.id == self._face.record.id):
            self.field.clear()
        listed = sorted({*prominent(faces), *([] if chosen is None else [chosen])})
        place = self._before
        for index in sorted(listed, key=lambda index: not faces[index].name):
            place.addWidget(self._person_row(faces[index], index, index == chosen))
            place = self._people if index == chosen else place
        others = len(faces) - len(listed)
        more = f"Click the photo for {count(others, 'more face')}." if others else ""
        self._remark.setText(DRAWING_HINT if drawing else more if faces or not scene else "No face was found.")
        self._remark.setVisible(bool(self._remark.text()))
        self._show_answers(drawing)
        for fact in self._fact_rows(scene) if scene else ():
            self._facts.addWidget(fact)

    def _person_row(self, face: ShownFace, index: int, chosen: bool) -> QWidget:
        details = [
            face.age.in_words() if face.age else "",
            "automatic" if face.automatic else "",
            f"{'probably' if face.probable else 'maybe'} {face.may_be}" if face.may_be else "",
            "ignored" if face.record.status == Status.IGNORED else "",
            "" if face.record.moment is None else f"appears at {clock(face.record.moment)}",
        ]
        detail = " · ".join(filter(None, details))
        made = _Row(
            face.name or WHO, detail[:1].upper() + detail[1:], lambda: self.face_chosen.emit(None if chosen else index)
        )
        made.picture = partial(self._desk.small_faces.get, face.record.id)
        made.marked = chosen
        made.hovered.connect(lambda inside: self.face_pointed.emit(index if inside else None))
        return made

    def _fact_rows(self, scene: Scene) -> list[QWidget]:
        desk = self._desk
        photo = scene.photo
        dating = scene.dating
        source = dating.in_words().removeprefix(f"{dating.date.in_words()}, ") if dating else "click to set it"
        when = dating.date.in_words() if dating else "No date"
        rows = [
            _Row(
                when,
                source[:1].upper() + source[1:],
                partial(photo_actions.ask_date, desk, [photo.id]),
                "calendar-blank-outline",
            )
        ]
        if paths := photo.paths:
            reveal = partial(photo_actions.show_in_folder, desk, photo.id)
            path = next((each for each in paths if each.parent.name == scene.folder), paths[0])
            rows.append(_Row(scene.folder, "", partial(desk.search, folder_term(path.parent)), "folder-outline"))
            rows.append(_Row(path.name, scene.problem or "{:,} × {:,}".format(*photo.size), reveal, "image-outline"))
            rows[-1].setToolTip(plain_tip(str(path)))
            if copies := [str(each) for each in paths if each != path]:
                rows.append(_Row(count(len(copies), "more copy", "more copies"), "", reveal, "content-copy"))
                rows[-1].setToolTip(plain_tip("\n".join(copies[:20])))
        return list(rows)

    def _show_answers(self, drawing: bool) -> None:
        face = self._face
        self._answers.setVisible(face is not None or drawing)
        self._yes.setVisible(bool(face and (face.automatic or face.may_be)))
        self._no.setVisible(bool(face and (face.name or face.may_be)))
        self._no.setText(" No" if self._yes.isVisibleTo(self) else " Not them")
        self._page.setVisible(bool(face and face.name))
        self._links.setVisible(face is not None)
        self.field.setPlaceholderText("Someone else: type a name" if self._no.isVisibleTo(self) else "Type a name")

    def _answer(self, act: people.FaceEdit) -> None:
        if (face := self._face) and (name := face.name or face.may_be):
            self._edit(lambda workspace: act(workspace, [face.record.id], name))

    def _name(self) -> None:
        face = self._face
        if not (name := self.field.text().strip()):
            if self._yes.isVisible():
                self._yes.click()
        elif face:
            self._edit(lambda workspace: people.name_faces(workspace, [face.record.id], name, new=True))
        else:
            self.box_named.emit(name)

    def _edit(self, change: Callable) -> None:
        self._desk.edit(change, partial(self.face_chosen.emit, None))

    def _explain(self) -> None:
        if face := self._face:
            self._desk.ask_why(face.record.id, face.name or face.may_be)

    def _search(self) -> None:
        if face := self._face:
            self._desk.search(face_term(face.record.id))

    def _show_person(self) -> None:
        if self._face and self._face.name:
            self._desk.show_person.emit(self._face.name)


def prominent(faces: list[ShownFace]) -> list[int]:
    """The indices of the faces that are worth a word unasked: those with a name, and the largest of the others."""
    unnamed = [index for index, face in enumerate(faces) if not face.name and face.record.status != Status.IGNORED]
    unnamed.sort(key=lambda index: (not faces[index].may_be, -faces[index].record.detection.side))
    return [index for index, face in enumerate(faces) if face.name] + unnamed[:_MOST_UNNAMED]


class _Row(PaintedButton):
    """A portrait or an icon, a title, and small print that may wrap."""

    hovered = Signal(bool)

    def __init__(self, title: str, detail: str, on_click: Callable[[], object], icon_name: str = "") -> None:
        super().__init__(title, on_click)
        self.picture: Callable[[], QPixmap | None] | None = None
        self.marked = False
        self._detail = detail
        self._icon_name = icon_name
        self._left = 40 if icon_name else 66
        self.setAccessibleDescription(detail)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH, max(self._text_height() + 16, 0 if self._icon_name else 58))

    def enterEvent(self, event: QEnterEvent) -> None:
        self.hovered.emit(True)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme = colours(self)
        top = (self.height() - self._text_height()) // 2
        width = self.width() - self._left - GAP
        with QPainter(self) as painter:
            self.paint_ground(painter, theme.hover if self.marked or self.underMouse() else None, 10)
            if self.picture:
                paint_picture(painter, QRectF(10, (self.height() - 44) / 2, 44, 44), self.picture(), 22, theme.line)
            else:
                icon(self._icon_name, theme.text).paint(painter, QRect(10, top + 1, 18, 18))
            weight = QFont.Weight.Medium if self.picture else QFont.Weight.Normal
            self.paint_title(painter, QRect(self._left, top, width, 20), theme.text, font(weight=weight))
            painter.setFont(font(12))
            painter.setPen(QColor(theme.muted))
            painter.drawText(QRect(self._left, top + 20, width, self.height()), Qt.TextFlag.TextWordWrap, self._detail)

    def _text_height(self) -> int:
        room = QRect(0, 0, _WIDTH - self._left - 48, 0)
        small = QFontMetrics(font(12)).boundingRect(room, Qt.TextFlag.TextWordWrap, self._detail)
        return 20 + (small.height() if self._detail else 0)
