"""These functions write one table in each of the formats that are not plain text."""

import gzip
import json
import zipfile

import numpy as np
import pyarrow
import pyarrow.parquet
import scipy.io

from .cases import moons


def write_formats(size, folder):
    """Give the files, each with two features and a class."""
    points = moons(size).points()
    columns = {"u": points.X[:, 0].tolist(), "v": points.X[:, 1].tolist(), "class": points.y.tolist()}
    rows = list(zip(*columns.values(), strict=True))
    text = "\n".join(",".join(map(str, cells)) for cells in (columns, *rows))
    paths = {suffix: folder / f"table.{suffix}" for suffix in ("json", "parquet", "mat", "npz", "csv.gz", "zip")}
    paths["json"].write_text(json.dumps([dict(zip(columns, cells, strict=True)) for cells in rows]))
    pyarrow.parquet.write_table(pyarrow.table(columns), paths["parquet"])
    scipy.io.savemat(paths["mat"], {"X": points.X, "y": points.y[:, None]})
    np.savez(paths["npz"], X=points.X, y=points.y)
    paths["csv.gz"].write_bytes(gzip.compress(text.encode(), 1))
    with zipfile.ZipFile(paths["zip"], "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.csv", text)
    return paths
