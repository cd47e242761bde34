"""A ready-made problem is found by its name, and one click races the optimisers on it."""

from PySide6.QtCore import Qt


def test_find_the_valley_and_race_on_it(user):
    search = user.lab.method_column.search
    user.qtbot.keyClicks(search, "valley")
    user.qtbot.keyClick(search.popup, Qt.Key.Key_Return)
    user.wait()
    assert user.experiment.recipe.generator == "collinear"
    assert user.experiment.method.start == (0, -2.0, 2.1)
    panel = user.lab.panels[0]
    user.click(panel.view.race)
    assert [name.split()[0] for name, _ in panel.figure_view.figure.legend] == ["GD", "SGD", "Momentum", "Adam", "your"]
    user.click(panel.view.race)
    assert not panel.figure_view.figure.legend
