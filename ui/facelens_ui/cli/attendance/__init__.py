"""The commands of the register."""

import typer

from facelens_ui.cli.attendance import meetings, members, register, sightings, unattended

commands = typer.Typer()
for module in (register, members, meetings, sightings, unattended):
    commands.add_typer(module.commands)
