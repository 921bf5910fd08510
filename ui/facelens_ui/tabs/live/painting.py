"""Painting the rows of the tab's lists and tables."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter

Align = Qt.AlignmentFlag


def paint_line(
    painter: QPainter, area: QRect, top: int, text: str, typeface: QFont, ink: str, side: Align = Align.AlignLeft
) -> None:
    """One line of text, so far below the top of the area."""
    painter.setFont(typeface)
    painter.setPen(QColor(ink))
    shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, area.width())
    painter.drawText(QRect(area.left(), area.top() + top, area.width(), 18), side | Align.AlignVCenter, shown)
