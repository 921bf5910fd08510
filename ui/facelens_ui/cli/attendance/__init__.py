"""The commands of the register."""

import typer

from facelens_ui.cli.attendance import meetings, members, register, sightings

commands = typer.Typer()
for module in (register, members, meetings, sightings):
    commands.add_typer(module.commands)
