"""A trained method's verdict, with the faces small and its own steps beside them."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from facelens.explanation.verdicts import Explanation
from facelens.vision.portraits import portrait
from facelens_ui.figures.drawing import paint_rounded, write
from facelens_ui.figures.explanation import TOP, WIDTH, ExplanationDrawing, origin_of
from facelens_ui.figures.rarity import paint_rarity
from facelens_ui.figures.steps import StepsDrawing
from facelens_ui.theme import GAP, MARGIN, colours
from facelens_ui.widgets.images import to_qimage

_COLUMN = 390
_FACE = (_COLUMN - GAP) // 2
_THUMBNAIL = 56
_NEAREST = 3
_HEADING = 28
_HEIGHT = 622


class TrainedDrawing(ExplanationDrawing):
    def __init__(self, explanation: Explanation) -> None:
        self.explanation = explanation
        self._faces = [
            to_qimage(portrait(each.face, 2 * _FACE)) for each in (explanation.subject, explanation.other) if each
        ]
        top = TOP + _FACE + 40 + _HEADING
        shown = [(each, number * (_THUMBNAIL + GAP)) for number, each in enumerate(explanation.nearest[:_NEAREST])]
        shown += [(explanation.runner_up, _FACE + GAP)] if explanation.runner_up else []
        self._thumbnails = [
            (each, to_qimage(portrait(each.face, 2 * _THUMBNAIL)), QRectF(left, top, _THUMBNAIL, _THUMBNAIL))
            for each, left in shown
        ]
        self._rarity_top = top + _THUMBNAIL + GAP if shown else top - _HEADING
        left = _COLUMN + 2 * MARGIN
        self._steps = StepsDrawing(explanation.evidence.steps, QRectF(left, TOP - 4, WIDTH - left, _HEIGHT - TOP))
        self.size = WIDTH, max(_HEIGHT, round(self._steps.bottom))

    def paint(self, painter: QPainter) -> None:
        c = colours()
        told = self.explanation
        self.paint_verdict(painter)
        subjects = [each for each in (told.subject, told.other) if each]
        for number, image in enumerate(self._faces):
            area = QRectF(number * (_FACE + GAP), TOP, _FACE, _FACE)
            paint_rounded(painter, area, image, 10)
            line = QRectF(area.left(), area.bottom() + 3, _FACE, 18)
            write(painter, line, self.titles[number], 13, c.text)
            write(painter, line.translated(0, 17), origin_of(subjects[number]), 11, c.muted)
        for number, (subject, image, area) in enumerate(self._thumbnails):
            if subject is told.runner_up or not number:
                heading = "Runner-up" if subject is told.runner_up else "Their nearest faces"
                write(painter, QRectF(area.left(), area.top() - _HEADING, _FACE, _HEADING), heading, 15, c.text, True)
            self.paint_thumbnail(painter, subject, image, area)
            if subject is told.runner_up:
                beside = QRectF(area.right() + GAP, area.top(), _FACE - _THUMBNAIL - GAP, _THUMBNAIL)
                write(painter, beside, subject.name or "", 14, c.text)
        if told.rarity:
            area = QRectF(0, self._rarity_top, _COLUMN, _HEADING)
            write(painter, area, "How rare such a score is", 15, c.text, bold=True)
            area = QRectF(0, area.bottom(), _COLUMN, min(_HEIGHT - area.bottom(), 240))
            paint_rarity(painter, area, told.rarity, told.name, told.runner_up_score)
        self._steps.paint(painter)


def explanation_drawing(explanation: Explanation) -> ExplanationDrawing:
    return TrainedDrawing(explanation) if explanation.evidence.steps else ExplanationDrawing(explanation)
