import csv
import io
from dataclasses import replace

import numpy as np
from inspection import faults_in
from mllab.ui.export.job import Export
from mllab.ui.lab.arranging import arrange, arrangement_of, workspace_of

from mllab.files.workspace import Arrangement

TABLE = "width,height,<b>tree</b>,kind\n" + "".join(
    f"{n % 10},{n * 7 % 13 + 0.5},{['elm', 'oak', 'ash'][n % 3]},{'AB'[n % 4 < 2]}\n" for n in [*range(40), 5]
)


def open_summary(user, tmp_path):
    (tmp_path / "trees.csv").write_text(TABLE)
    user.drop(tmp_path / "trees.csv")
    user.click(user.window.modes["Data"])
    return user.lab.data


def test_the_data_mode_opens_on_a_summary_that_rings_rows_and_follows_edits(user, tmp_path):
    strip = open_summary(user, tmp_path)
    view = strip.summary.view
    document = user.window.document
    assert view.isVisible()
    assert [each.name for each in view.columns] == ["kind", "width", "height", "<b>tree</b>"]
    assert [entry.text for entry in strip.summary.legend.entries] == ["class A: 20", "class B: 21"]
    assert not faults_in(strip)

    box = view.sheet.histogram(1)
    start, end = (box.low + box.size * (share, 0.5) for share in (0.45, 0.25))
    user.stroke(start, end, view)
    assert document.view.selected == tuple(n for n in range(40) if n % 10 in (2, 3, 4))
    assert view.columns[0].chosen.sum() == 12
    user.stroke(start, plot=view)
    assert (document.view.selected, view.band) == ((), None)

    user.click(strip.summary.findings[0])
    assert document.view.selected == (5, 40)

    document.choose([])
    document.edit(user.experiment.with_points(user.experiment.points.without(np.arange(41) == 40)), "Erase")
    user.wait()
    assert [entry.text for entry in strip.summary.legend.entries] == ["class A: 20", "class B: 20"]
    assert not strip.summary.findings


def test_the_view_is_saved_and_exported_and_an_older_arrangement_shows_the_rows(user, tmp_path):
    strip = open_summary(user, tmp_path)
    user.click(strip.tabs["Scatter matrix"])
    assert strip.pairs.figure_view.figure.handle
    kept = arrangement_of(user.lab)
    arrange(user.lab, Arrangement(mode="Data"))
    assert strip.table.isVisible()
    assert strip.view.isVisible()
    arrange(user.lab, kept)
    assert strip.title == "Scatter matrix"
    arrange(user.lab, replace(kept, mode="Lab"))
    assert strip.title == "Summary"

    text = Export(workspace_of(user.lab), "Summary", ".csv").run(lambda share: None).decode()
    rows = [row for row in csv.DictReader(io.StringIO(text), delimiter="\t") if row["column"] == "<b>tree</b>"]
    assert {row["value"]: row["rows"] for row in rows} == {"ash": "14", "elm": "14", "oak": "13"}
