"""New rows go from a drop to the canvas, a sortable table and a saved file, and never into the experiment."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from inspection import faults_in
from mllab.ui.cli.entry import main
from mllab.ui.export.job import Export
from mllab.ui.export.subjects import CANVAS
from PySide6.QtCore import QPoint
from PySide6.QtGui import QGuiApplication
from sklearn.neighbors import KNeighborsClassifier
from user import LEFT

import mllab
from mllab.base.locations import RESOURCES
from mllab.data.points import Points
from mllab.evaluation.experiment import Experiment
from mllab.files.live_predictions import Answer, NewTable, Sorting, asks_for_answers, without_rows
from mllab.files.opening import Opening
from mllab.files.workspace import Workspace
from mllab.tables.table import read_pasted

KNOWN = "width,height,kind\n" + "".join(f"{i}.5,{i * 7 % 10}.25,{'ab'[i > 9]}\n" for i in range(20))


def workspace_on(text, method="knn", **settings):
    return Opening(text, (mllab.method(method, **settings),)).workspace_on(read_pasted(text))


def column_of(card, name):
    return [card.cells.text(row, card.cells.names.index(name)) for row in range(card.cells.rowCount())]


def test_penguins_go_from_a_drop_to_saved_predictions_of_a_forest_on_all_features(user, tmp_path):
    penguins = RESOURCES / "data" / "penguins.csv"
    header, *rows = csv.reader(penguins.read_text().splitlines())
    chosen = [rows[k] for k in (0, 3, 160, 300)]
    target = header.index("species")
    new = tmp_path / "new.csv"
    new.write_text("".join(",".join((row[:target] + row[target + 1 :])[::-1]) + "\n" for row in (header, *chosen)))
    inputs = user.lab.source_section.table.inputs
    predictor = user.lab.predictor
    walk = [
        (1, lambda: user.drop(penguins, confirm=False)),
        (1, lambda: user.click(user.dialog.confirm)),
        (3, lambda: user.choose_method("forest")),
        (2, lambda: user.pick(inputs, "all")),
        (1, lambda: user.drop(new, confirm=False)),
        (1, lambda: user.click(user.dialog.predict)),
        (1, lambda: user.click(predictor.card.save)),
        (1, lambda: user.name_file(tmp_path / "window.csv")),
    ]
    for _, step in walk:
        step()
    assert sum(clicks for clicks, _ in walk) < 15
    assert (len(user.experiment.points), len(user.experiment.points.feature_names)) == (344, len(header) - 1)
    assert column_of(predictor.card, "prediction") == [chosen[0][target], "", chosen[2][target], chosen[3][target]]
    assert "missing" in column_of(predictor.card, "reason")[1]
    assert faults_in(predictor.card) == []

    user.window.files.save_to(tmp_path / "model.mllab")
    user.wait()
    main(["predict", str(tmp_path / "model.mllab"), str(new), "-o", str(tmp_path / "line.csv")])
    assert (tmp_path / "window.csv").read_bytes() == (tmp_path / "line.csv").read_bytes()

    before = new.read_bytes()
    predictor.save_to(new)
    user.wait()
    assert new.read_bytes() == before


def test_pasted_rows_are_linked_to_the_canvas_follow_the_model_and_are_put_away(user):
    user.window.files.take(workspace_on(KNOWN, k=1))
    user.wait()
    before = user.experiment
    QGuiApplication.clipboard().setText("height\twidth\tkind\n3\t2\t\n5\t500\t\n6\t17\t\n")
    user.window.files.paste()
    user.wait()
    assert user.dialog.predict.isDefault()
    assert user.dialog.confirm.text() == "Open as new data"
    user.click(user.dialog.predict)
    predictor = user.lab.predictor
    card = predictor.card
    stars = {dots.ink: dots.points.tolist() for dots in user.canvas.new_rows.shown if dots.shape == "star"}
    assert (stars[0], stars[1]) == ([[2, 3]], [[500, 5], [17, 6]])
    assert [dots.points.tolist() for dots in user.canvas.new_rows.shown if dots.shape == "square"] == [[[500, 5]]]

    user.stroke((17, 6))
    assert [index.row() for index in card.table.selectionModel().selectedRows()] == [2]
    header = card.table.horizontalHeader()
    for _ in range(2):
        user.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(20, 8))
        user.wait()
    assert column_of(card, "width") == ["500", "17", "2"]
    assert [index.row() for index in card.table.selectionModel().selectedRows()] == [1]
    card.table.selectRow(0)
    assert user.canvas.new_rows.shown[-1].points.tolist() == [[500, 5]]
    assert user.canvas.visible.right > 500
    user.command("Drop the pick and the probe")
    assert not card.table.selectionModel().selectedRows()
    assert user.experiment is before

    swapped = replace(before.points, y=1 - before.points.y)
    user.window.document.edit(before.with_points(swapped), "Relabel")
    user.wait()
    assert dict(zip(column_of(card, "width"), column_of(card, "prediction"), strict=True))["2"] == "b"
    user.window.document.conceal(True)
    assert not user.canvas.new_rows.shown
    user.window.document.conceal(False)
    user.click(card.put_away)
    assert not user.canvas.new_rows.shown
    assert user.lab.panel_area.isVisible()


def test_an_exported_picture_shows_the_new_rows(themed):
    known = workspace_on(KNOWN)
    marks = Answer(known, NewTable("width,height\n2,3\n")).run(print).marks
    plain, starred = (Export(known, CANVAS, ".svg", new_rows=each).run(print) for each in ((), marks))
    assert starred.count(b"<path") >= plain.count(b"<path") + len(marks) > plain.count(b"<path")


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("height,id,WIDTH\n1.5,x,2.5\n", True),
        ("width,height,kind\n1.5,2.5,\n3.5,4.5,NA\n", True),
        ("1.5\t2.5\n3.5\t4.5\n", True),
        ("width,height,id\n1.5,2.5,p\n3.5\n4.5,5.5,q\n6.5,7.5,r\n", True),
        ("width,height,kind\n1.5,2.5,\n3.5,4.5,a\n", False),
        ("1.5\t2.5\ta\n3.5\t4.5\tb\n5.5\t4.5\tb\n", False),
        ("width,depth\n1.5,2.5\n", False),
    ],
)
def test_predictions_are_offered_only_for_the_features_without_answers(text, offered):
    known = workspace_on(KNOWN)
    present = replace(known, experiment=without_rows(known.experiment))
    assert Opening(text, (known.experiment.method,), present=present).run(print).is_to_predict == offered


def test_a_table_with_answers_of_its_own_is_no_question_for_drawn_points():
    drawn = Experiment(Points.from_arrays([[0, 0], [1, 1]], ["a", "b"], classify=True), mllab.method("knn"))
    names = ",".join(drawn.points.feature_names)
    assert asks_for_answers(read_pasted(f"{names}\n1.5,2.5\n"), Workspace(drawn))
    assert not asks_for_answers(read_pasted(f"{names},class\n1.5,2.5,a\n"), Workspace(drawn))


def test_kept_work_never_gives_the_answers_of_an_earlier_model():
    X = np.random.default_rng(0).uniform(0, 20, (60, 2))
    table = NewTable("width,height\n" + "".join(f"{a},{b}\n" for a, b in X))
    for k in (1, 9, 1):
        known = workspace_on(KNOWN, k=k)
        points = known.experiment.points
        trained = points.X[known.experiment.training]
        expected = KNeighborsClassifier(k).fit(trained / trained.std(axis=0), points.y[known.experiment.training])
        answers = Answer(known, table).run(print)
        assert answers.classes.tolist() == expected.predict(X / trained.std(axis=0)).tolist()


@pytest.mark.parametrize(("descending", "order"), [(False, [2, 0, 1]), (True, [0, 2, 1])])
def test_numbers_sort_by_value_and_gaps_come_last(descending, order):
    table = NewTable("width,height\n10,1\n,2\n9,3\n")
    assert Answer(workspace_on(KNOWN), table, Sorting("width", descending)).run(print).order.tolist() == order
