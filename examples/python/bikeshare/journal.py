"""Reading the journal that the docks write, one ride to a line."""

import csv
import logging
from collections.abc import Iterable, Iterator
from datetime import datetime

from .model import Plan, Ride

log = logging.getLogger(__name__)


def read_rides(lines: Iterable[str]) -> Iterator[Ride]:
    for number, row in enumerate(csv.reader(lines), start=1):
        if not row or row[0].startswith("#"):
            continue
        try:
            rider, plan, origin, destination, *times = (cell.strip() for cell in row)
            started, ended = map(datetime.fromisoformat, times)
            ride = Ride(rider, Plan(plan), origin, destination, started, ended)
        except ValueError as error:
            log.warning("line %d is skipped: %s", number, error)
        else:
            yield ride


def load(path: str) -> list[Ride]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(read_rides(file))
