"""One verdict with all of its evidence: the picture behind Why?, and `--plot`'s."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from facelens.explanation.keypoints.pair import PairMatches
from facelens.explanation.verdicts import Explanation, Subject
from facelens.methods.keypoints.matches import Outcome
from facelens.methods.registry import MethodChoice
from facelens.vision.portraits import portrait
from facelens_ui.figures.drawing import paint_rounded, write, write_paragraph
from facelens_ui.figures.match_row import Layers, MatchRow
from facelens_ui.figures.parts import ROW, face_image, paint_face, paint_list, paint_parts
from facelens_ui.figures.rarity import paint_rarity
from facelens_ui.phrases import count
from facelens_ui.theme import colours
from facelens_ui.widgets.images import to_qimage

WIDTH = 1180
TOP = 106
_FACE = 356
_BETWEEN = 28
_RIGHT = 768
_THUMBNAIL = 72
_HEADING = 28
_CARD_MARGIN = 20


class ExplanationDrawing:
    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self._areas = [QRectF(left, TOP, _FACE, _FACE) for left in (0, _FACE + _BETWEEN)]
        matches = explanation.evidence.matches
        self._row = MatchRow(matches, 0) if matches else None
        self._images = [face_image(each.face) for each in (explanation.subject, explanation.other) if each]
        top = TOP + _FACE + 52 + _HEADING
        shown = [(each, number * (_THUMBNAIL + 8)) for number, each in enumerate(explanation.nearest)]
        shown += [(explanation.runner_up, _FACE + _BETWEEN)] if explanation.runner_up else []
        self._thumbnails = [
            (each, to_qimage(portrait(each.face, 2 * _THUMBNAIL)), QRectF(left, top, _THUMBNAIL, _THUMBNAIL))
            for each, left in shown
        ]
        self.size = WIDTH, top + _THUMBNAIL + 3 if shown else TOP + _FACE + 110

    def subject_at(self, point: QPointF) -> Subject | None:
        """The enrolled face whose small picture is there."""
        return next((each for each, _, area in self._thumbnails if area.contains(point)), None)

    @property
    def titles(self) -> tuple[str, str]:
        """Of the two faces."""
        name = self.explanation.name
        other = self.explanation.other
        if not name:
            return "First face", "Second face"
        return "This face", f"{name} at {other.age.in_prose()}" if other and other.age else name

    def paint(self, painter: QPainter) -> None:
        self.paint_verdict(painter)
        self._paint_pair(painter)
        self._paint_enrolled(painter)
        card = QRectF(_RIGHT, TOP, WIDTH - _RIGHT, self.size[1] - TOP)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours().surface))
        painter.drawRoundedRect(card, 12, 12)
        self._paint_measures(painter, card.adjusted(_CARD_MARGIN, 14, -_CARD_MARGIN, -14))

    def paint_verdict(self, painter: QPainter) -> None:
        c = colours()
        told = self.explanation
        top = QRectF(0, 0, WIDTH, 36)
        used = write(
            painter,
            top,
            MethodChoice(told.method.name, told.method.preset).title,
            14,
            c.muted,
            align=Qt.AlignmentFlag.AlignRight,
        )
        write(painter, top.adjusted(0, 0, -used - 20, 0), told.headline, 26, c.text, bold=True)
        write_paragraph(painter, QRectF(0, 42, WIDTH, TOP - 44), " ".join(told.sentences), 14, c.muted)

    def paint_thumbnail(self, painter: QPainter, subject: Subject, image: QImage, area: QRectF) -> None:
        paint_rounded(painter, area, image, 9)
        if subject is self.explanation.other:
            painter.setPen(QPen(QColor(colours().accent), 3))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(area.adjusted(1, 1, -1, -1), 8, 8)

    def _paint_pair(self, painter: QPainter) -> None:
        told = self.explanation
        if self._row:
            painter.save()
            painter.translate(0, TOP)
            scale = min(_FACE / self._row.areas[1].bottom(), self._areas[1].right() / self._row.areas[1].right())
            painter.scale(scale, scale)
            self._row.paint(painter, Layers(misplaced=False), 1.2)
            painter.restore()
            lefts = [area.left() * scale for area in self._row.areas]
        else:
            for area, image in zip(self._areas, self._images, strict=False):
                paint_face(painter, area, image)
            paint_parts(painter, self._areas, told.parts)
            lefts = [area.left() for area in self._areas]
        for subject, left, title in zip((told.subject, told.other), lefts, self.titles, strict=True):
            if subject:
                line = QRectF(left, TOP + _FACE + 6, _FACE - 30, 20)
                write(painter, line, title, 14, colours().text)
                write(painter, line.translated(0, 19), origin_of(subject), 12, colours().muted)

    def _paint_enrolled(self, painter: QPainter) -> None:
        c = colours()
        told = self.explanation
        for number, (subject, image, area) in enumerate(self._thumbnails):
            heading = QRectF(area.left(), area.top() - _HEADING, _FACE + 30, _HEADING)
            if subject is told.runner_up:
                write(painter, heading, "Runner-up", 15, c.text, bold=True)
                beside = QRectF(area.right() + 12, area.center().y() - 22, _FACE - _THUMBNAIL - 12, 22)
                write(painter, beside, subject.name or "", 15, c.text)
                write(painter, beside.translated(0, 22), f"scores {told.runner_up_score:.3f}", 14, c.muted)
            elif not number:
                write(painter, heading, f"Nearest faces of {told.name}", 15, c.text, bold=True)
            self.paint_thumbnail(painter, subject, image, area)

    def _paint_measures(self, painter: QPainter, area: QRectF) -> None:
        c = colours()
        told = self.explanation

        def heading(text: str) -> None:
            write(painter, QRectF(area.left(), area.top(), area.width(), _HEADING), text, 15, c.text, bold=True)
            area.setTop(area.top() + _HEADING)

        if told.parts:
            heading("Part by part")
            paint_list(painter, area, told.parts)
            area.setTop(area.top() + ROW * len(told.parts) + 16)
        elif matches := told.evidence.matches:
            heading("Matching spots")
            words = _lines_in_words(matches)
            write_paragraph(painter, area, words, 15, c.muted)
            area.setTop(area.top() + 150)
        if told.rarity:
            heading("How rare such a score is")
            area.setHeight(min(area.height(), 260))
            paint_rarity(painter, area, told.rarity, told.name, told.runner_up_score)


def origin_of(subject: Subject) -> str:
    """Its photo's date and file."""
    day = subject.date.in_words().partition(",")[0] if subject.date else "No date"
    return f"{day}  ·  {subject.path.name}" if subject.path else ""


def _lines_in_words(matches: PairMatches) -> str:
    keypoints = len(matches.keypoints(Outcome.ACCEPTED))
    found = f"{count(keypoints, 'line joins', 'lines join')} keypoints that look alike and move together."
    if not len(matches.points):
        return f"{found} Close matches count for more."
    points = f"{len(matches.having(Outcome.ACCEPTED)) - keypoints} of {len(matches.points)} points of the face"
    return f"{points} agree better than 19 in 20 strangers' do, and the thicker a line, the rarer that is. {found}"
