"""Options that take a day."""

from datetime import date, datetime
from typing import Annotated, Any

import typer

DAY = ["%Y-%m-%d"]


def day_option(*names: str, help: str) -> Any:
    return typer.Option(*names, formats=DAY, metavar="DATE", help=help)


FromOption = Annotated[datetime | None, day_option("--from", help="First day.")]
ToOption = Annotated[datetime | None, day_option("--to", help="Last day.")]


def period_of(first: datetime | None, last: datetime | None) -> tuple[date, date]:
    return first.date() if first else date.min, last.date() if last else date.max
