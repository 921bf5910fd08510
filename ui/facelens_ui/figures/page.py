"""A web page in one file, with its pictures inside and no scripts."""

import base64
import html
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage

from facelens.files import atomic_path

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1b1f27; background: #fff; max-width: 1120px; margin: 2em auto;
       padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #d8dce3 }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { padding: .3em .7em; border-bottom: 1px solid #d8dce3; text-align: left; overflow-wrap: anywhere }
th, figcaption { color: #5f6877; font-size: 13px }
figure { display: inline-block; vertical-align: top; margin: .4em .6em .4em 0; max-width: 100% }
figure.large img { width: 545px; max-width: 100% }
figure.wide img { width: 100% }
figure.small { width: 170px; overflow-wrap: anywhere }
figure.small img { height: 84px; border-radius: 6px }
@media print { body { font-size: 11px; margin: 0 } h1, h2, table { margin: .4em 0 } th, td { padding: .1em .7em } }
</style>
"""


class Page:
    """Whatever text it is given is shown as text."""

    def __init__(self, title: str) -> None:
        self._parts = [_HEAD, _element("title", title), _element("h1", title)]

    def heading(self, text: str, level: int = 2) -> None:
        self._parts.append(_element(f"h{level}", text))

    def paragraph(self, text: str) -> None:
        self._parts.append(_element("p", text))

    def table(self, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        lines = ["".join(_element("th", cell) for cell in header)]
        lines += ["".join(_element("td", cell) for cell in row) for row in rows]
        self._parts.append("<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + "</table>")

    def picture(self, image: QImage, text: str, size: Literal["small", "large", "wide"] = "large") -> None:
        """A small one is a photo, with `text` as its caption."""
        small = size == "small"
        kind = "jpeg" if small else "png"
        buffer = QBuffer()
        image.save(buffer, kind, 88 if small else -1)  # type: ignore[call-overload]
        data = base64.b64encode(buffer.data().data()).decode()
        self._parts.append(
            f'<figure class="{size}">'
            f'<img alt="{html.escape(text)}" src="data:image/{kind};base64,{data}">'
            f"{_element('figcaption', text) if small else ''}</figure>"
        )

    def save(self, path: Path) -> None:
        with atomic_path(path) as scratch:
            scratch.write_text("\n".join(self._parts), "utf-8", errors="replace")


def _element(tag: str, text: object) -> str:
    return f"<{tag}>{html.escape(str(text))}</{tag}>"
