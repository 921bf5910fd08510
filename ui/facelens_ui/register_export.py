"""The register as a table of people by dates."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from facelens_ui.exports import write_csv

if TYPE_CHECKING:
    from facelens.workflows.register import Attendance

Register = Mapping[date, Sequence["Attendance"]]


def register_table(register: Register) -> tuple[list[str], list[list[str | int]]]:
    """The header, and a row for each person."""
    rows: list[list[str | int]] = [
        [days[0].name, *("present" if day.present else "absent" for day in days), sum(day.present for day in days)]
        for days in zip(*register.values(), strict=True)
    ]
    return ["name", *(day.isoformat() for day in register), "days present"], rows


def write_register_csv(path: Path, register: Register) -> None:
    write_csv(path, *register_table(register))
