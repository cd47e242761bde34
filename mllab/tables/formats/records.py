"""JSON records: an array of objects, or one object on each line."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from mllab.base.errors import InputError
from mllab.tables.column import ColumnHeading
from mllab.tables.formats.archive import damage_reported
from mllab.tables.reading import Reading
from mllab.tables.table_building import ReadingContext, Row, Table, batches, build_table, gather
from mllab.tables.table_limits import check_shape, check_unpacked

_JSON = re.compile(r'\ufeff?\s*+(\{(?!\\rtf)|\[\s*+[\[{"]|\[[-+\d.,eE\s]*+\]\s*+\Z)')
_RECORDS = re.compile(r"\s*+(\[\s*+)?\{")
_ONE_ON_EACH_LINE = re.compile(r"\s*+\{.*\}\s*\n\s*+\{")
_WORDS = {None: "", True: "true", False: "false"}
_WANTED = (
    'Save an array of objects, one for each row, as in [{"u": 1.5, "label": "low"}, …]. '
    'In pandas, that is to_json(orient="records").'
)


def recognises(text: str) -> bool:
    return bool(_JSON.match(text))


def read(context: ReadingContext, text: str) -> Table:
    """The columns are the keys, in the order in which they first occur. A missing key and a null are gaps."""
    records, names = _parsed(context.name, text.removeprefix("\ufeff"))
    check_unpacked(context.name, cells=len(records) * len(names))
    rows = _rows(context.name, records, names)
    lines, cells = gather(context, batches(rows, len(names)), len(names), len(records))
    with damage_reported(context.name, "JSON"):
        # JSON can spell half of a character, which could be neither shown nor saved.
        for block in [*names, *(block for column in cells for block in column.blocks)]:
            block.encode()
    reading = Reading(format="json", encoding=context.reading.encoding)
    table = build_table(context._replace(reading=reading), list(map(ColumnHeading, names)), cells, lines, {"."})
    return replace(table, reading=reading)


def _parsed(name: str, text: str) -> tuple[list[Any], list[str]]:
    """Return the records and their keys. Numbers stay as they are written, like the cells of a CSV file."""
    if not _RECORDS.match(text):
        raise InputError(f"{name} has no JSON records. {_WANTED}")
    check_unpacked(name, cells=text.count(","))
    keys: dict[str, object] = {}
    rows = count(1)

    def within_limits(record: dict[str, object]) -> dict[str, object]:
        keys.update(record)
        check_shape(name, next(rows), len(keys))
        return record

    if _ONE_ON_EACH_LINE.match(text):
        text = "[" + re.sub(r"\}(?=[ \t\r]*\n\s*+\{)", "},", text) + "]"
    try:
        parsed = json.loads(text, object_hook=within_limits, parse_float=str, parse_int=str, parse_constant=str)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON at line {error.lineno} ({error.msg}). {_WANTED}") from None
    except (RecursionError, InputError) as error:
        # The keys of an object of columns are row numbers, so a limit would be the wrong thing to tell of.
        if isinstance(error, InputError) and text.lstrip().startswith("["):
            raise
        raise InputError(f"{name} has no JSON records. {_WANTED}") from None
    if not keys:
        raise InputError(f"{name} has only empty JSON records. {_WANTED}")
    return parsed if isinstance(parsed, list) else [parsed], list(keys)


def _rows(name: str, records: list[Any], names: list[str]) -> Iterator[Row]:
    for number, record in enumerate(records, 1):
        if type(record) is not dict:
            raise InputError(f"In {name}, item {number} is not a JSON object. {_WANTED}")
        try:
            yield number, [cell if type(cell) is str else _WORDS[cell] for cell in map(record.get, names)]
        except TypeError:
            key = next(key for key, cell in record.items() if isinstance(cell, list | dict))
            where = f"In {name}, {key!r:.60} of JSON record {number}"
            raise InputError(f"{where} holds a list or an object, not a single value. {_WANTED}") from None
