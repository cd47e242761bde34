import numpy as np
import openpyxl
from mllab.ui.plot.dots import MOST_SYMBOLS
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

import mllab
from mllab.data.classics import CLASSICS
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment


def tick(user, name):
    features = user.dialog.features
    (item,) = features.findItems(name, Qt.MatchFlag.MatchExactly)
    features.setCurrentItem(item)
    user.qtbot.keyClick(features, Qt.Key.Key_Space)
    user.wait()


def test_a_course_table_opens_on_its_outcome_and_offers_the_rival(user, tmp_path):
    sizes = np.random.default_rng(0).normal(size=(80, 2)).round(2)
    rows = [
        f"{k + 1},{'ns'[k % 2]},{f'K/{k}' if k % 5 == 0 else 5000 + k * 7},{a},{b},{int(a > b)}"
        for k, (a, b) in enumerate(sizes)
    ]
    (tmp_path / "a.csv").write_text("\n".join(["id,R&D,ticket,age,fee,renewed", *rows]))
    user.drop(tmp_path / "a.csv", confirm=False)
    dialog = user.dialog
    assert (dialog.task.currentData(), dialog.target.currentData()) == ("classify", "renewed")
    assert [chip.text() for chip in dialog.rivals if chip.isVisible()] == ["Classify 'R&&D' instead"]
    user.click(dialog.rivals[0])
    assert dialog.target.currentData() == "R&D"
    user.pick(dialog.target, "fee")
    assert dialog.task.currentData() == "regress"
    user.pick(dialog.task, "classify")
    user.click(dialog.confirm)
    assert (user.experiment.points.feature_names, user.experiment.points.target_name) == (("age", "fee"), "renewed")
    assert user.picture.test_error < 0.15
    user.pick(user.lab.source_section.table.target, "fee")
    assert user.experiment.points.target_name == "renewed"


def test_the_preview_shows_each_guess_and_takes_another(user, tmp_path):
    rows = [f"{k + 1};{k % 9 + 1},500;{k % 4 + 1},125;{'ab'[k % 9 > 3]};{k % 2}" for k in range(40)]
    (tmp_path / "a.csv").write_bytes("\n".join(["Erträge 2026", "", "Nr.;Größe;Maß;Art;Feld", *rows]).encode("cp1252"))
    user.drop(tmp_path / "a.csv", confirm=False)
    dialog = user.dialog
    assert "ambiguous" in dialog.problem.text()
    assert not dialog.confirm.isEnabled()
    user.pick(dialog.menus["decimal"], ",")
    assert [dialog.menus[key].currentText() for key in ("encoding", "separator")] == [
        "Western (Windows-1252) (guessed)",
        "Semicolon (guessed)",
    ]
    assert (dialog.lines["header_row"].value(), dialog.target.currentText()) == (3, "Feld")
    assert dialog.table.listing.header[1:4] == ["Nr.", "Größe · feature", "Maß · feature"]
    assert sum(len(dots.points) for dots in dialog.scatter.points.shown) == 40
    dialog.lines["first_row"].setValue(6)
    user.wait()
    user.pick(dialog.target, "Feld")
    tick(user, "Art")
    assert dialog.summary.text().startswith("38 rows in 2 classes.")
    user.click(dialog.confirm)
    points = user.experiment.points
    assert (points.feature_names, points.classes, points.X[0].tolist()) == (
        ("Größe", "Maß", "Art"),
        (0, 1),
        [3.5, 3.125, 0],
    )

    book = openpyxl.Workbook()
    for title, value in (("first", 1), ("second", 2)):
        sheet = book.create_sheet(title)
        for row in [("x", "y"), *((k / 3, value * k / 7) for k in range(12))]:
            sheet.append(row)
    book.save(tmp_path / "b.xlsx")
    user.drop(tmp_path / "b.xlsx", confirm=False)
    user.pick(user.dialog.menus["sheet"], "second")
    user.click(user.dialog.confirm)
    assert np.allclose(user.experiment.points.y, 2 * np.arange(12) / 7)

    QApplication.clipboard().setText("p\tq\tclass\n1,5\t2\tu\n3\t4,5\tv\n5\t6\tu\n")
    user.command("Paste a table")
    user.pick(user.dialog.task, "classify")
    user.click(user.dialog.confirm)
    assert user.experiment.points.X.tolist() == [[1.5, 2], [3, 4.5], [5, 6]]


def test_a_wide_table_is_turned_prepared_and_edited(user):
    source, document = user.lab.source_section, user.window.document
    table, steps = source.table, source.prepare.form
    user.choose_method("knn")
    user.pick(source.classics, "penguins")
    assert CLASSICS["penguins"].credit in table.notes.text()
    user.pick(table.axes[0], "body_mass_g")
    poor = user.picture.train_error
    user.click(table.best_pair)
    assert "bill_length_mm" in user.experiment.points.axis_names
    assert user.picture.train_error < poor / 3
    user.pick(table.inputs, "numeric")
    errors = user.picture.train_error, user.picture.test_error
    assert user.picture.legend[0].startswith("slice at ")
    user.pick(table.axes[1], "body_mass_g")
    user.pick(table.plane, "principal")
    assert user.canvas.x_axis.title.startswith("PC 1")
    assert (user.picture.train_error, user.picture.test_error) == errors
    user.stroke(user.experiment.points.places[0], (0.5, 1.5))
    assert np.allclose(user.experiment.points.places[0], (0.5, 1.5), atol=1e-6)

    user.click(user.window.modes["Data"])
    user.click(user.lab.data.tabs["Rows"])
    user.click(steps.more)
    user.pick(steps.controls["gaps"], "median")
    user.type(steps.controls["components"], 2)
    assert {"squares: 2 rows filled in", "model sees: 2 principal components"} <= set(user.picture.legend)
    assert user.lab.data.view.figure_view.figure.y_label == "PC 2"
    grid = user.lab.data.table
    user.stroke(user.experiment.points.places[0])
    assert [index.row() for index in grid.selectionModel().selectedRows()] == [0]
    cell = grid.cells.index(2, 1 + grid.cells.names.index("bill_length_mm"))
    user.qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(cell).center())
    assert document.view.picked == 2
    for text in ("55.5", "long"):
        user.qtbot.keyClick(grid, Qt.Key.Key_F2)
        user.qtbot.keyClicks(editor := grid.indexWidget(cell), text)
        user.qtbot.keyClick(editor, Qt.Key.Key_Return)
        user.qtbot.wait(1)
        user.wait()
        assert user.experiment.points.X[2, cell.column() - 1] == 55.5
    assert "'long' is not a number" in user.window.message.text()
    user.qtbot.keyClick(grid, Qt.Key.Key_Delete)
    assert len(user.experiment.points) == grid.cells.rowCount() == 343


def test_every_point_of_a_crowd_is_painted(user):
    document = user.window.document
    crowd = Recipe(generator="separable", size=MOST_SYMBOLS + 1).points().added(np.array([[-2.5, 2.0]]), 1)
    document.start_over(Experiment(crowd, mllab.method("naive_bayes"), held_out=0), "Crowd")
    document.look(errors=False, working=False)
    user.wait()
    assert user.colour_at((-2.5, 2.0)).tolist() == [0xE6, 0x9F, 0x00]
    assert user.colour_at(crowd.X[0]).tolist() == [0x00, 0x72, 0xB2]
