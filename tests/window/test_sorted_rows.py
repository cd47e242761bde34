import numpy as np
import pytest
from mllab.ui.document.document import Document
from mllab.ui.panels.points_table import PointsTable
from PySide6.QtCore import QPoint, Qt

import mllab
from mllab.data.column_edits import with_features
from mllab.data.dataset import Dataset
from mllab.evaluation.experiment import experiment_on
from mllab.files.workspace import Workspace

LEFT = Qt.MouseButton.LeftButton


def shown(qtbot, data):
    document = Document(Workspace(experiment_on(data, mllab.method("tree"))))
    grid = PointsTable(document)
    qtbot.addWidget(grid)
    grid.resize(600, 300)
    grid.show()
    return grid, document


@pytest.fixture
def small(qtbot):
    X = np.array([[10, 0], [np.nan, 1], [9, np.nan], [-1, 2], [9, 0]])
    y = np.array([10, 2, 2, None, 10])
    return shown(qtbot, Dataset(X, y, ("size", "fruit"), "y", levels={"fruit": ("pear", "Quince", "apple")}))


def click_header(qtbot, grid, name):
    header = grid.horizontalHeader()
    left = header.sectionViewportPosition(("part", *grid.cells.names).index(name))
    qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(left + 20, 8))


def numbers(grid):
    return [grid.cells.headerData(row, Qt.Orientation.Vertical) for row in range(grid.cells.rowCount())]


def selected(grid):
    return sorted(index.row() for index in grid.selectionModel().selectedRows())


@pytest.mark.parametrize(
    ("name", "up", "down"),
    [
        ("size", [4, 3, 5, 1, 2], [1, 3, 5, 4, 2]),
        ("fruit", [4, 1, 5, 2, 3], [2, 1, 5, 4, 3]),
        ("y", [2, 3, 1, 5, 4], [1, 5, 2, 3, 4]),
    ],
)
def test_a_header_sorts_up_then_down_then_back(qtbot, small, name, up, down):
    grid, _ = small
    for expected in (up, down, [1, 2, 3, 4, 5]):
        click_header(qtbot, grid, name)
        assert numbers(grid) == expected
        assert [grid.cells.index(row, 1).data() for row in range(5)] == [
            ["10", "", "9", "-1", "9"][number - 1] for number in expected
        ]


def test_the_parts_sort_by_their_names(qtbot, small):
    grid, document = small
    click_header(qtbot, grid, "part")
    assert [grid.cells.index(row, 0).data() for row in range(5)] == sorted(document.experiment.parts)


def test_picking_editing_and_deleting_find_the_right_objects_while_sorted(qtbot, small):
    grid, document = small
    document.choose([0, 2])
    click_header(qtbot, grid, "size")
    assert (document.view.selected, selected(grid)) == ((0, 2), [1, 3])
    cell = grid.cells.index(0, 1)
    qtbot.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(cell).center())
    assert document.view.picked == 3
    qtbot.keyClick(grid, Qt.Key.Key_F2)
    qtbot.keyClicks(editor := grid.indexWidget(cell), "50")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: document.experiment.points.X[3, 0] == 50)
    assert (numbers(grid), selected(grid), grid.currentIndex().row()) == ([3, 5, 1, 4, 2], [3], 3)
    document.choose([0, 3])
    qtbot.keyClick(grid, Qt.Key.Key_Delete)
    assert np.array_equal(document.experiment.points.X[:, 0], [np.nan, 9, 9], equal_nan=True)
    assert numbers(grid) == [2, 3, 1]


def test_backspace_deletes_rows_as_a_macs_delete_key(qtbot):
    grid, document = shown(qtbot, Dataset(np.arange(4.0)[:, None], np.arange(4) % 2, ("x",), "y"))
    document.choose([0, 2])
    qtbot.keyClick(grid, Qt.Key.Key_Backspace)
    assert document.experiment.points.X[:, 0].tolist() == [1, 3]


def test_the_order_stays_with_its_column_when_columns_move(qtbot, small):
    grid, document = small
    click_header(qtbot, grid, "size")
    now = document.experiment
    document.edit(now.with_columns(with_features(now.points, ["fruit"], 0)), "Features")
    assert (numbers(grid), grid.horizontalHeader().sortIndicatorSection()) == ([4, 3, 5, 1, 2], 3)


def test_many_scattered_rows_are_tinted_and_can_be_deleted(qtbot):
    X = np.arange(2000.0)[:, None]
    grid, document = shown(qtbot, Dataset(X, np.arange(2000) % 3, ("x",), "y"))
    document.choose(list(range(0, 2000, 2)))
    tints = [grid.cells.index(row, 1).data(Qt.ItemDataRole.BackgroundRole) for row in range(4)]
    assert [tint is not None for tint in tints] == [True, False, True, False]
    qtbot.keyClick(grid, Qt.Key.Key_Delete)
    assert np.array_equal(document.experiment.points.X, X[1::2])


def test_choosing_all_rows_asks_only_about_those_on_view(qtbot, monkeypatch):
    grid, document = shown(qtbot, Dataset(np.arange(5000.0)[:, None], np.arange(5000) % 3, ("x",), "y"))
    asked = set()
    flags = type(grid.cells).flags
    monkeypatch.setattr(type(grid.cells), "flags", lambda cells, index: asked.add(index.row()) or flags(cells, index))
    grid.selectAll()
    grid.grab()
    assert len(document.view.selected) == 5000
    assert 0 < len(asked) < 100
