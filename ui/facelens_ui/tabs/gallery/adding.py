"""Getting photos into the library: enrolling what is dropped or chosen, and scanning."""

import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from facelens.progress import Progress
from facelens.vision.photo_files import Found, find_labelled_photos, find_photos, is_roster, name_in_file
from facelens.workflows.enroll import enroll_each, label_photos
from facelens.workflows.records import NEEDS_MODELS, Enrolment
from facelens_ui.phrases import count, passed_over
from facelens_ui.tabs.gallery.file_list import Remark
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.tabs.gallery.photo_dialog import pick_face
from facelens_ui.widgets.feedback import JobBar
from facelens_ui.widgets.pickers import pick_folder, pick_photos

if TYPE_CHECKING:
    from facelens.workflows.records import ScannedPhoto

_NOT_A_NAME = re.compile(r"(?<!\w)(19|20)\d\d(?!\d)|^DCIM$|^\d{3}[A-Z_]{5}$")


class Adder(QObject):
    """One import runs at a time, and what is dropped meanwhile waits its turn."""

    started = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk = desk
        self._context = desk.context
        self.job_bar = JobBar()
        self._waiting: deque[Callable[[], object]] = deque()
        self._cancel: Callable[[], object] | None = None
        desk.context.workspace_changed.connect(self._stop)

    def choose_folder(self) -> None:
        if folder := pick_folder(self._desk.tab, "Choose a folder of people, or one person’s folder"):
            self.add([folder])

    def choose_photos(self, name: str | None = None) -> None:
        if paths := pick_photos(self._desk.tab, "Choose photos of one person"):
            self.add(paths, name)

    def choose_scan(self) -> None:
        if folder := pick_folder(self._desk.tab, "Choose a folder of photos"):
            self.scan([folder])

    def add(self, paths: list[Path], name: str | None = None) -> None:
        """Without a name, folders name their people. Loose files and a single person's folder ask for it."""
        workspace = self._context.workspace
        if name:
            self._run(
                lambda progress: enroll_each(workspace, label_photos(paths, name), progress, typed=True), self._enrolled
            )
            return

        def plan(_: Progress) -> tuple[list[tuple[Path, str | None]] | None, list[Path]]:
            photos = _named_by_folders(paths)
            return photos, [] if photos is not None else list(find_photos(paths))

        def planned(photos: list[tuple[Path, str | None]] | None, files: list[Path]) -> None:
            if photos is not None:
                enrol = partial(self._run, partial(enroll_each, workspace, photos), self._enrolled)
                names = {name for _, name in photos if name}
                if 2 * sum(bool(_NOT_A_NAME.search(name)) for name in names) > len(names):
                    text = "These folders seem to be named after dates or a camera, not after people."
                    self._desk.notice.inform(text, ("Scan them", lambda: self.scan(paths)), ("Add as people", enrol))
                else:
                    enrol()
                return
            if is_roster(files):
                roster = [(path, name_in_file(path)) for path in files]
                text = f"These files seem to be named after their people, such as {roster[0][1]} and {roster[-1][1]}."
                enrol = partial(self._run, partial(enroll_each, workspace, roster), self._enrolled)
                self._desk.notice.inform(text, ("Add each under its file's name", enrol), ("They are one person", ask))
            else:
                ask()

        def ask() -> None:
            folder = len(paths) == 1 and paths[0].is_dir()
            question = f"Who is in the folder “{paths[0].name}”?" if folder else "Who is in these photos?"
            scan = ("Scan as unsorted photos", lambda: self.scan(paths))
            action = ("Add", partial(self.add, paths))
            NameDialog(self._context, self._desk.tab, question, action, paths[0].name * folder, scan).open()

        self._context.jobs.run(self, plan, lambda found: planned(*found), self._desk.notice.show_error)

    def scan(self, paths: list[Path]) -> None:
        """With no paths, the folders that were scanned before."""
        from facelens.workflows.scan import missing_folders, scan_each

        workspace = self._context.workspace
        missing = list[Path]()
        others = Counter[Found]()

        def work(progress: Progress) -> Iterator["ScannedPhoto"]:
            missing.extend([] if paths else missing_folders(workspace))
            return scan_each(workspace, paths, progress, others)

        self._run(work, partial(self._scanned, missing, others))

    def _run(self, work: Callable[[Progress], Iterator[Any]], report: Callable[[list[Any], bool], object]) -> None:
        if self._cancel:
            self._waiting.append(partial(self._run, work, report))
            self._context.status.emit("These photos will be added next.")
            return
        desk = self._desk
        results = list[Any]()
        errors = list[Exception]()
        desk.notice.hide()
        job = self.job_bar.follow(self._context.jobs.run(self, work, on_error=errors.append), "Looking for photos")
        job.produced.connect(results.extend)
        self._cancel = job.cancel
        self._context.importing = True
        self.started.emit()

        def ended() -> None:
            self._cancel = None
            self._context.importing = False
            if job.replaced:
                return
            report(results, job.cancelled)
            for error in errors:
                desk.notice.show_error(error)
            self._context.library_edited()
            if job.cancelled:
                self._waiting.clear()
            elif self._waiting:
                self._waiting.popleft()()

        job.ended.connect(ended)

    def _stop(self) -> None:
        if self._cancel:
            self._cancel()

    def _enrolled(self, results: list[Enrolment], cancelled: bool) -> None:
        added = [r for r in results if r.added]
        skipped = [r for r in results if r.error]
        people = count(len({r.name for r in added}), "person", "people")
        parts = [f"Added {count(len(added), 'face')} of {people}." if added else "No faces were added."]
        if known := len(results) - len(added) - len(skipped):
            parts.append(f"{count(known, 'photo was', 'photos were')} already there.")
        remarks = [
            Remark(
                r.path,
                r.error or "",
                partial(pick_face, self._desk, r.path, r.name) if r.several_faces or r.held else None,
            )
            for r in skipped
        ]
        remarks += [Remark(r.path, f"Added. {r.note}") for r in results if r.note]
        self._report(parts, remarks, len(skipped), "Stopped." * cancelled, bool(results))
        if held := [(r.path, r.name) for r in results if r.held]:
            add = partial(self._run, partial(enroll_each, self._context.workspace, held, sure=True), self._enrolled)
            self._desk.notice.warn(
                f"{parts[0]} {count(len(held), 'photo')} may show somebody else, as the list below says.",
                ("Scan as unsorted photos", lambda: self.scan([path for path, _ in held])),
                ("The names are right", add),
            )

    def _scanned(
        self, missing: list[Path], others: Counter[Found], results: list["ScannedPhoto"], cancelled: bool
    ) -> None:
        faces = sum(r.new_faces for r in results)
        names = sum(len(r.names) for r in results)
        skipped = [Remark(r.path, r.error) for r in results if r.error]
        parts = [f"Scanned {count(len(results) - len(skipped), 'photo')} and found {count(faces, 'new face')}."]
        if copies := sum(r.copy for r in results):
            parts.append(f"{count(copies, 'file is a copy of another photo', 'files are copies of other photos')}.")
        if names:
            parts.append(f"{count(names, 'name was', 'names were')} read from XMP.")
        parts += [passed_over(others)] if others else []
        parts += [NEEDS_MODELS] if faces and self._context.workspace.models.built_in else []
        if not cancelled:
            self._context.folders_changed.emit()
        remarks = [Remark(folder, "The folder is not there. Its faces are kept.") for folder in missing]
        remarks += skipped + [Remark(r.path, r.note) for r in results if r.note]
        stopped = "Stopped; a rescan carries on from here." * cancelled
        self._report(parts, remarks, len(skipped), stopped, bool(results or missing or others))

    def _report(self, parts: list[str], remarks: list[Remark], skipped: int, stopped: str, found: bool) -> None:
        if skipped:
            parts.append(f"{count(skipped, 'file was', 'files were')} skipped.")
        text = " ".join([stopped, *parts]).strip() if found or stopped else "No pictures were found there."
        (self._desk.notice.warn if skipped else self._desk.notice.inform)(text)
        self._desk.files.show_remarks("Skipped files" if skipped == len(remarks) else "Files to look at", remarks)


def _named_by_folders(paths: list[Path]) -> list[tuple[Path, str | None]] | None:
    """Each photo with its person's name, or None if the user must be asked."""
    if not all(path.is_dir() for path in paths):
        return None
    photos: list[tuple[Path, str | None]] = []
    for folder in paths:
        found = find_labelled_photos(folder)
        if found and not any(name for _, name in found):
            if len(paths) == 1:
                return None
            found = [(path, folder.name) for path, _ in found]
        photos += found
    return photos
