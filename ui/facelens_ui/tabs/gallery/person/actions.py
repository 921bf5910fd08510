"""What can be done with a person, with the questions that each asks first."""

from collections.abc import Callable
from functools import partial

from facelens.errors import NameTaken
from facelens.names import clean_name
from facelens.workflows import people
from facelens.workflows.records import Person
from facelens_ui.phrases import count
from facelens_ui.tabs.gallery.date_dialog import DateDialog
from facelens_ui.tabs.gallery.name_dialog import NameDialog
from facelens_ui.tabs.gallery.page import Desk
from facelens_ui.widgets.feedback import confirm
from facelens_ui.widgets.name_field import NameField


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
