"""What the window expects of a tab."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from facelens.vision.faces import Face
from facelens.vision.photos import Photo
from facelens_ui.context import AppContext
from facelens_ui.widgets.pickers import pick_photos

if TYPE_CHECKING:
    from facelens.workflows.explain import WhyQuestion
    from facelens_ui.search.terms import Term


class Tab(QWidget):
    """A tab is made when it is first shown. The window hands it what is dropped, pasted or opened."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context

    def choose_files(self) -> None:
        """File > Open."""
        if paths := pick_photos(self):
            self.open_files(paths)

    def open_files(self, paths: list[Path]) -> None:
        self.context.show_files.emit(paths)

    def open_photo(self, photo: Photo) -> None:
        """A pasted picture, which has no file."""
        self.context.show_photo.emit(photo)

    def open_question(self, question: "WhyQuestion") -> None:
        raise NotImplementedError

    def open_faces(self, first: Face, second: Face, answer: str = "") -> None:
        raise NotImplementedError

    def show_search(self, terms: list["Term"]) -> None:
        raise NotImplementedError

    def choose_method(self, method: str) -> None:
        raise NotImplementedError

    def shut_down(self) -> None:
        """The window is closing. Must not block."""
