"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from mllab.base.errors import InputError
from mllab.tables.column import ColumnHeading, Role
from mllab.tables.reading import Reading
from mllab.tables.table_building import ReadingContext, Row, Table, batches, build_table, declared_width, gather
from mllab.tables.table_limits import check_shape, check_unpacked

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(?i:(numeric|real|integer|string|date)))")
# A value, which in a sparse row follows its index; and what ends it.
_VALUE = re.compile(rf"\s*+((?:\d+\s+)?(?:{_QUOTED})\s*|[^,%]*+)(,|%.*|$)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def recognises(head: list[str]) -> bool:
    return any(re.match(r"(?i)\s*@(relation|attribute)\s", line) for line in head)


def read(context: ReadingContext, lines: list[str]) -> Table:
    numbered = ((number, line.strip()) for number, line in enumerate(lines, 1))
    filled = ((number, line) for number, line in numbered if line and line[0] != "%")
    headings = _header(context.name, filled)
    check_unpacked(context.name, cells=len(headings) * sum("{" in line for line in lines))  # sparse rows
    numbers, cells = gather(context, batches(_rows(filled, headings), len(headings)), len(headings), len(lines))
    reading = Reading(format="arff", encoding=context.reading.encoding)
    table = build_table(context._replace(reading=reading), headings, cells, numbers, {"."})
    return replace(table, reading=reading)


def _header(name: str, lines: Iterator[tuple[int, str]]) -> list[ColumnHeading]:
    headings: list[ColumnHeading] = []
    listed: dict[str, list[str]] = {}
    for number, line in lines:
        keyword, rest = [*line.split(None, 1), ""][:2]
        keyword = keyword.lower().removesuffix("s")
        if keyword == "@data" and headings:
            return _with_roles(headings, listed.get("@input"), listed.get("@output"))
        if keyword == "@attribute" and (match := _ATTRIBUTE.match(rest)):
            nominal = () if (match[3] or "").lower() == "string" else None
            levels = nominal if match[2] is None else tuple(map(_unquoted, _values(match[2])))
            headings.append(ColumnHeading(_unquoted(match[1]), levels=levels))
            check_shape(name, columns=len(headings))
        elif keyword in ("@input", "@output"):
            listed[keyword] = list(map(_unquoted, _values(rest)))
            if unknown := set(listed[keyword]) - {heading.name for heading in headings} - {""}:
                raise InputError(f"Line {number} names '{min(unknown):.60}', which is not a declared attribute.")
        elif keyword != "@relation":
            raise InputError(
                f"Line {number}: '{line:.60}' does not fit an ARFF header. Before @data, declare each column as "
                "@attribute, its name and one of numeric, string, date or {its values}."
            )
    raise InputError(f"{name} has no @data line, which an ARFF file needs.")


def _with_roles(
    headings: list[ColumnHeading], inputs: list[str] | None, outputs: list[str] | None
) -> list[ColumnHeading]:
    if outputs is None and inputs is not None:
        outputs = [heading.name for heading in headings if heading.name not in inputs]
    elif outputs is None:
        # Weka's convention is the last attribute. If that is numeric, the usual guesses do as well.
        named = [heading.name for heading in headings if heading.name.lower() == "class"]
        outputs = named or [heading.name for heading in headings[-1:] if heading.levels]

    def role(name: str) -> Role:
        if name in outputs:
            return "target"
        return None if inputs is None or name in inputs else "ignored"

    return [heading._replace(role=role(heading.name)) for heading in headings]


def _rows(lines: Iterator[tuple[int, str]], headings: list[ColumnHeading]) -> Iterator[Row]:
    omitted = [_omitted_value(heading) for heading in headings]
    for number, line in lines:
        line = line.replace("<null>", "?")  # KEEL's gap
        if line[0] == "{":
            yield number, _sparse(number, line, omitted)
            continue
        if "'" in line or '"' in line or "%" in line:
            cells = list(map(_unquoted, _values(line)))
        else:
            cells = line.split("," if "," in line else None)
        yield (number, cells) if len(cells) == len(headings) else declared_width((number, cells), len(headings))


def _omitted_value(heading: ColumnHeading) -> str:
    """A sparse row leaves out a number that is 0, and the first value of a nominal column."""
    if heading.levels is None:
        return "0"
    return heading.levels[0] if heading.levels else ""


def _sparse(number: int, line: str, omitted: list[str]) -> list[str]:
    cells = omitted.copy()
    inside = re.fullmatch(r"\{(.*)\}\s*(%.*)?", line)
    for pair in filter(None, _values(inside[1])) if inside else [line]:
        match = re.fullmatch(rf"(\d{{1,9}})\s+({_QUOTED}|[^{{}}]+)", pair)
        if not match or int(match[1]) >= len(cells):
            raise InputError(
                f"Line {number}: '{pair:.60}' is not an index from 0 to {len(cells) - 1} and a value, "
                "as in {0 1.5, 2 yes}."
            )
        cells[int(match[1])] = _unquoted(match[2])
    return cells


def _values(text: str) -> Iterator[str]:
    for match in _VALUE.finditer(text):
        yield match[1].strip()
        if match[2] != ",":
            return


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value[1:-1]).strip()
