"""Commands that look after the library: its people, its unnamed faces and its files."""

import typer

from facelens_ui.cli.archive import erasing, files, people, photos, review

commands = typer.Typer()
for module in (people, erasing, review, photos, files):
    commands.add_typer(module.commands)
