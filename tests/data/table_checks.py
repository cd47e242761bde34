"""What the tests of every table format ask."""

from mllab.tables.reading import Reading
from mllab.tables.table import read_table


def contents(table):
    columns = [
        (
            each.name,
            list(each.cells),
            each.gaps.tolist(),
            None if each.values is None else each.values.tobytes(),
            each.fault,
            each.role,
        )
        for each in table.columns
    ]
    return columns, table.lines.tolist(), table.has_header, table.notes, table.reading, table.sheets


def assert_reading_reproduces(path, **options):
    table = read_table(path, Reading(**options))
    assert contents(read_table(path, table.reading)) == contents(table)
