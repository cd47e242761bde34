"""How large a table may be."""

from mllab.base.errors import InputError

MOST_ROWS = 1_000_000
MOST_COLUMNS = 1_000
MOST_BYTES = 200 * 10**6
MOST_STORED_CELLS = MOST_BYTES // 8


def check_shape(name: str, rows: int = 0, columns: int = 0) -> None:
    for count, limit, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > limit:
            raise InputError(f"{name} has more than the limit of {limit:,} {what}.")


def check_bytes(name: str, size: int, state: str = "") -> None:
    if size > MOST_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB{state}.")


def check_unpacked(name: str, size: int = 0, cells: int = 0) -> None:
    """Check the true size in a format where a small file can stand for a huge table. A cell takes eight bytes."""
    check_bytes(name, size, " when unpacked")
    check_bytes(name, 8 * cells, f" when unpacked: it has over {MOST_STORED_CELLS:,} cells, counting empty ones")
