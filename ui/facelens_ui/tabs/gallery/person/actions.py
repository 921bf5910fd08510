"""What can be done with a person, with the questions that each asks first."""

from collections.abc import Callable
from functools import partial

from facelens.errors import NameTaken
from facelens.methods.registry import method_class
from facelens.names import clean_name
from facelens.workflows import erase as erasing
from facelens.workflows import people
from facelens.workflows.records import Person
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.date_dialog import DateDialog
from facelens_ui.tabs.gallery.file_list import Remark
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.widgets.feedback import confirm
from facelens_ui.widgets.name_field import NameField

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
                desk.edit(lambda workspace: people.merge(workspace, [name], error.name), partial(renamed, error.name))

        def done() -> None:
            renamed(clean_name(new_name))

        desk.edit(lambda workspace: people.rename(workspace, name, new_name), done, offer_merge)

    question = f"What should {name} be called? Choose another person’s name to merge the two."
    field = NameField(desk.context, unknown="Rename to “{}”", unknown_first=True)
    NameDialog(desk.context, desk.tab, question, ("Rename", to), name, field=field).open()


def ask_birthday(desk: Desk, person: Person) -> None:
    DateDialog(
        desk,
        f"When was {person.name} born?",
        "FaceLens then shows their age in each photo, and can find them at any age. The year is enough.",
        person.birthday,
        lambda workspace, born: people.set_birthday(workspace, person.id, born),
    ).open()


def merge(desk: Desk, names: list[str], proposed: str) -> None:
    def into(name: str) -> None:
        others = [each for each in names if each != clean_name(name)]
        desk.edit(lambda workspace: people.merge(workspace, others, name))

    question = f"Merge {count(len(names), 'person', 'people')} into one. Whose name stays?"
    NameDialog(
        desk.context, desk.tab, question, ("Merge", into), proposed, field=NameField(desk.context, unknown=None)
    ).open()


def erase(desk: Desk, name: str) -> None:
    workspace = desk.context.workspace

    def ask(methods: list[str]) -> None:
        models = f" ({', '.join(method_class(each).title for each in methods)})" if methods else ""
        if confirm(desk.tab, "Erase a person", _ERASE.format(name=name, models=models), "Erase"):
            _erase(desk, name)

    work = partial(erasing.models_trained_on, workspace, name)
    desk.job_bar.follow(desk.context.jobs.run(desk, work, ask, desk.notice.show_error, "erase"), "Checking the models")


def _erase(desk: Desk, name: str) -> None:
    context, workspace = desk.context, desk.context.workspace

    def report(result: erasing.Erasure) -> None:
        holders = result.holders
        remarks = [Remark(path, "Its XMP holds the name.") for path in holders.files]
        remarks += [Remark(path, "It is out of reach, so its XMP was not checked.") for path in holders.unreachable]
        context.announce_erasure()
        if result.problem:
            desk.notice.show_error(result.problem)
        else:
            desk.notice.inform(f"Erased {name} and {count(result.faces, 'face')}.")
        desk.files.show_remarks(f"{count(len(remarks), 'file')} outside the library may still hold the name", remarks)

    def failed(error: Exception) -> None:
        # The person may be gone even so, and learning that later would clear the message.
        context.announce_erasure()
        desk.notice.show_error(error)

    job = desk.job_bar.follow(
        context.jobs.run(desk, partial(erasing.erase, workspace, name), report, failed), "Erasing"
    )
    job.ended.connect(context.library_edited)
