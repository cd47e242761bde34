"""Dates as years, and times of day and durations as hours.

Neither the unit nor the origin depends on the cells, so the times in two files can be compared.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import cache, partial
from itertools import compress, islice

import numpy as np

from mllab.base.arrays import Floats
from mllab.tables.column import SAMPLE_CELLS, Column, Fault

_FIRST_YEAR = 2000
_DAYS_IN_A_YEAR = 365.25
_FIRST_SHORT_YEAR = 1950
_MOST_SHORT_YEARS = 80
# The calendar module would give these in the system's language.
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: at for at, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, None)}

_YEAR = r"(?P<year>[12]\d{3})"
_NAME = r"(?P<month>[A-Za-z]{3,9})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_ANY_YEAR = r"(?P<year>[12]\d{3}|\d\d)"
_MONTH = r"(?P<month>\d\d?)"
_UNMISTAKABLE = (
    rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}",
    rf"{_YEAR}[-/](?P<month>\d\d)",
    rf"(?P<month>\d\d)/{_YEAR}",
    rf"{_YEAR}[- ]{_NAME}(?:[- ]{_DAY})?",
    rf"{_DAY}[-/. ]{{0,2}}{_NAME}[-/, ]{{0,2}}{_ANY_YEAR}",
    rf"{_NAME}[- ](?:{_DAY},? )?{_YEAR}",
    rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",  # 1.2.10 is rather a version
)
# The ways to read a column: day first, month first, and year first.
_ORDERS = [
    [re.compile(spelling) for spelling in (*_UNMISTAKABLE, doubtful)]
    for doubtful in (
        rf"{_DAY}[-/]{_MONTH}[-/]{_ANY_YEAR}",
        rf"{_MONTH}[-/]{_DAY}[-/]{_ANY_YEAR}",
        rf"(?P<year>\d\d)-{_MONTH}-{_DAY}",
    )
]
_CLOCK_IN_A_DATE = re.compile(r"(?:T|,? +)(?=\d\d?:)")
_CLOCK = re.compile(
    r"(?:(?P<days>-?\d{1,6}) days?,? \+?)?(?P<minus>-)?(?P<parts>\d{1,6}(?::[0-5]\d){1,2})(?P<fraction>[.,]\d+)?"
    r" ?(?P<half>[AaPp][Mm])?"
)
# Only a time in a date has a zone: alone, 08:00-10:00 is a span.
_ZONE = re.compile(r" ?(?:Z|UTC|GMT|(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)$")
_TWO_PARTS = re.compile(r"-?\d+:\d\d")
_SHORT_YEAR = re.compile(r"(?!.*\d{4})")
_ISO_LINES = re.compile(r"(?:[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?\n)++", re.ASCII)
_CURE = "Write the dates as year-month-day, such as 2024-01-31"
_WHICH_DAY = f"is ambiguous: no date in the column tells which number is the day. {_CURE}"
_WHICH_PARTS = "is ambiguous: it may be hours and minutes, or minutes and seconds. Write every time as h:mm:ss"


def with_times(column: Column) -> Column:
    """Read a column of text as numbers, if most of its cells are dates or times. Any other comes back as it is."""
    if column.values is not None:
        return column
    sample = list(islice(compress(column.cells, ~column.gaps), SAMPLE_CELLS))
    if 2 * sum(map(is_time, sample)) <= len(sample):
        return column
    rows = np.flatnonzero(~column.gaps)
    cells = list(compress(column.cells, (~column.gaps).tolist()))
    are_clocks = 2 * sum(bool(_CLOCK.fullmatch(cell)) for cell in sample) > len(sample)
    numbers, fault = _read_clocks(cells) if are_clocks else _read_dates(cells)
    values = np.full(len(column.gaps), np.nan)
    values[rows] = numbers
    kind = "times" if are_clocks else "dates"
    unit = "hours" if are_clocks else "years"
    note = f"Read '{column.name}' as {kind}, in decimal {unit}: {cells[0]} is {round(float(numbers[0]), 4):.10g}."
    if fault:
        return replace(column, values=values, fault=(int(rows[fault[0]]), fault[1]), is_time=True, unit=unit)
    return replace(column, values=values, fault=None, note=note, is_time=True, unit=unit)


def is_time(cell: str) -> bool:
    day = _CLOCK_IN_A_DATE.split(cell, 1)[0]
    return bool(_CLOCK.fullmatch(cell)) or any(not math.isnan(_days(order, day)) for order in _ORDERS)


def time_by_time(cells: list[str], unit: str | None) -> dict[str, float | str]:
    """Give each of these times its number in the `unit`, or say why that one cannot be read."""
    if unit == "hours":
        hours = {cell: _hours(cell) for cell in cells if _CLOCK.fullmatch(cell)}
        short = [cell for cell in hours if _TWO_PARTS.fullmatch(cell)]
        return {**hours, **dict.fromkeys(short if len(short) < len(hours) else (), _WHICH_PARTS)}
    readings = _readings(cells)
    unread = np.isnan(readings).sum(axis=1)
    best = readings[unread == unread.min()]
    years = (_FIRST_YEAR + np.fmax.reduce(best) / _DAYS_IN_A_YEAR).tolist()
    doubtful = (np.fmax.reduce(best) != np.fmin.reduce(best)).tolist()
    read = zip(cells, years, doubtful, strict=True)
    return {cell: _WHICH_DAY if doubt else year for cell, year, doubt in read if not math.isnan(year)}


def _read_clocks(cells: list[str]) -> tuple[Floats, Fault | None]:
    hours = _each(_hours, cells)
    if np.isnan(hours).any():
        return hours, (int(np.isnan(hours).argmax()), "is not a time. Correct it or leave the cell empty")
    short = np.array([bool(_TWO_PARTS.fullmatch(cell)) for cell in cells])
    if short.any() and not short.all():
        return hours, (int(short.argmax()), _WHICH_PARTS)
    return hours, None


def _read_dates(cells: list[str]) -> tuple[Floats, Fault | None]:
    days = _iso_days(cells)
    fault = None
    if days is None:
        days, fault = _spelled_days(cells)
    years = _FIRST_YEAR + days / _DAYS_IN_A_YEAR
    if not fault and np.ptp(years) > _MOST_SHORT_YEARS and _SHORT_YEAR.match(cells[years.argmax()]):
        fault = int(years.argmax()), f"is ambiguous: it does not tell the century. {_CURE}"
    return years, fault


def _iso_days(cells: list[str]) -> Floats | None:
    """NumPy reads the commonest spelling of long logs several times faster."""
    if not _ISO_LINES.fullmatch("\n".join(cells) + "\n"):
        return None
    try:
        since = np.array(cells, "datetime64[us]") - np.datetime64(date(_FIRST_YEAR, 1, 1))
    except ValueError:
        return None
    return np.asarray(since / np.timedelta64(1, "D"), np.float64)


def _readings(cells: list[str]) -> Floats:
    """Count the days to each date, in a row for each order of day, month and year."""
    pieces = [_CLOCK_IN_A_DATE.split(cell, 1) for cell in cells]
    dates = [each[0] for each in pieces]
    hours = _each(_universal_hours, [each[1] if len(each) > 1 else "0:00" for each in pieces])
    return np.array([_each(partial(_days, order), dates) + hours / 24 for order in _ORDERS])


def _spelled_days(cells: list[str]) -> tuple[Floats, Fault | None]:
    """Count the days to each date, in the order of day and month that reads the most cells."""
    readings = list(_readings(cells))
    days = min(readings, key=lambda reading: int(np.isnan(reading).sum()))
    if np.isnan(days).any():
        return days, (int(np.isnan(days).argmax()), "is not a date like the others. Correct it or leave the cell empty")
    for rival in readings:
        if not np.isnan(rival).any() and np.any(rival != days):
            return days, (int(np.argmax(rival != days)), _WHICH_DAY)
    return days, None


def _each(read: Callable[[str], float], cells: Sequence[str]) -> Floats:
    return np.fromiter(map(cache(read), cells), np.float64, len(cells))


def _days(spellings: list[re.Pattern[str]], cell: str) -> float:
    """Count the days since the start of the first year, or return NaN. A month alone stands for its first day."""
    match = next(filter(None, (spelling.fullmatch(cell) for spelling in spellings)), None)
    if match is None:
        return math.nan
    year = int(match["year"])
    if year < 100:
        year = _FIRST_SHORT_YEAR + (year - _FIRST_SHORT_YEAR) % 100
    try:
        month = _MONTHS.get(match["month"].lower()) or int(match["month"])
        day = date(year, month, int(match.groupdict().get("day") or 1))
    except ValueError:
        return math.nan
    return (day - date(_FIRST_YEAR, 1, 1)).days


def _hours(cell: str) -> float:
    """Read a time as hours. A cell that is no time gives NaN."""
    match = _CLOCK.fullmatch(cell)
    if match is None:
        return math.nan
    parts = [int(part) for part in match["parts"].split(":")]
    if len(parts) == 2:
        # Only seconds have a fraction, as in the lap time 1:23.4.
        parts = [0, *parts] if match["fraction"] else [*parts, 0]
    hours, minutes, seconds = parts
    if match["half"]:
        hours = hours % 12 + (12 if match["half"].lower() == "pm" else 0)
    fraction = float((match["fraction"] or "0").replace(",", "."))
    clock = hours + minutes / 60 + (seconds + fraction) / 3600
    return 24 * int(match["days"] or 0) + (-clock if match["minus"] else clock)


def _universal_hours(clock: str) -> float:
    """Read the time of day as hours, taken to UTC if it names a zone."""
    zone = _ZONE.search(clock)
    if zone is None:
        return _hours(clock)
    ahead = int(zone["hours"] or 0) + int(zone["minutes"] or 0) / 60
    return _hours(clock[: zone.start()]) + (ahead if zone["sign"] == "-" else -ahead)
