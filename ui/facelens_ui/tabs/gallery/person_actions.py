"""Renaming, merging and erasing, with the questions that each asks first."""

from collections.abc import Callable

from facelens.library.people import NameTaken, clean_name
from facelens.methods.registry import method_class
from facelens.progress import Progress
from facelens.workflows import people
from facelens.workflows.sidecars import NameHolders
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.file_list import Remark
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.widgets.feedback import confirm

_ERASE = """Erase {name} for good?

This removes their faces, the faces suggested as theirs, their sightings and every model trained on them{models}. It \
clears the undo history, and cannot be undone. A rescan will not bring them back.

Your photos, sidecars and backups are not changed."""


def rename(desk: Desk, name: str, renamed: Callable[[str], object]) -> None:
    """Another person's name offers a merge."""

    def to(new_name: str) -> None:
        def offer_merge(error: Exception) -> None:
            question = f"{error} Merge {name} into them? You can undo this."
            if not isinstance(error, NameTaken):
                desk.notice.show_error(error)
            elif confirm(desk.tab, "Merge people", question, "Merge"):
                desk.edit(lambda workspace: people.merge(workspace, [name], new_name), done)

        def done() -> None:
            renamed(clean_name(new_name))

        desk.edit(lambda workspace: people.rename(workspace, name, new_name), done, offer_merge)

    question = f"What should {name} be called? Choose another person’s name to merge the two."
    NameDialog(desk.context, desk.tab, question, ("Rename", to), name).open()


def merge(desk: Desk, names: list[str], proposed: str) -> None:
    def into(name: str) -> None:
        others = [each for each in names if each != clean_name(name)]
        desk.edit(lambda workspace: people.merge(workspace, others, name))

    question = f"Merge {count(len(names), 'person', 'people')} into one. Whose name stays?"
    NameDialog(desk.context, desk.tab, question, ("Merge", into), proposed).open()


def erase(desk: Desk, name: str) -> None:
    from facelens.workflows.saved_models import models_trained_on

    workspace = desk.context.workspace

    def ask(methods: list[str]) -> None:
        models = f" ({', '.join(method_class(each).title for each in methods)})" if methods else ""
        if confirm(desk.tab, "Erase a person", _ERASE.format(name=name, models=models), "Erase"):
            _erase(desk, name)

    desk.context.jobs.run(desk, lambda _: models_trained_on(workspace, name), ask, desk.notice.show_error, "erase")


def _erase(desk: Desk, name: str) -> None:
    context, workspace = desk.context, desk.context.workspace

    def work(progress: Progress) -> tuple[NameHolders, int]:
        return people.name_holders(workspace, name, progress), people.forget(workspace, name, progress)

    def report(result: tuple[NameHolders, int]) -> None:
        holders, faces = result
        remarks = [Remark(path, "Its XMP holds the name.") for path in holders.files]
        remarks += [Remark(path, "It is out of reach, so its XMP was not checked.") for path in holders.unreachable]
        context.announce_erasure()
        desk.notice.inform(f"Erased {name} and {count(faces, 'face')}.")
        desk.files.show_remarks(f"{count(len(remarks), 'file')} outside the library may still hold the name", remarks)

    def failed(error: Exception) -> None:
        # The person may be gone even so, and learning that later would clear the message.
        context.announce_erasure()
        desk.notice.show_error(error)

    job = desk.job_bar.follow(context.jobs.run(desk, work, report, failed), "Erasing")
    job.ended.connect(context.library_edited)
