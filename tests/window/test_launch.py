import json
import subprocess
import sys

import pytest
from mllab.ui.controls.form import Form
from mllab.ui.document.examples import example
from mllab.ui.shell.window import MainWindow
from mllab.ui.widgets.tab_order import tab_stops

import mllab
from mllab.external.method import EXTERNAL_SCHOOL
from mllab.files.workspace import Workspace

LAUNCHED = """
import json, sys
from mllab.ui.cli import main
from mllab.ui.shell import app

def watched(opened, open_window=app.open_window):
    application, window = open_window(opened)
    worker = window.lab.worker
    assert not worker._process.bytesToWrite()
    while not worker.completed:
        assert worker._process.waitForReadyRead()
    print(json.dumps({"loaded": list(sys.modules), "given": window.lab.method_column.card.given.text()}))
    window.close()
    sys.exit()

app.open_window = watched
main([])
"""


def test_the_card_is_made_while_the_window_is_built_and_the_rest_is_not_yet_loaded():
    launch = json.loads(subprocess.check_output([sys.executable, "-P", "-c", LAUNCHED], timeout=60))
    assert launch["given"].startswith("ℓ = ")
    assert "mllab.schools.connectionism.linear" in launch["loaded"]
    spared = {"numba", "scipy", "ziamath", "mllab.schools.analogism.svm", "mllab.scene.studies.study"}
    assert spared.isdisjoint(launch["loaded"])


@pytest.fixture
def hurried(themed, qtbot):
    """Gives the method's column of a window that has been built, but has had no turn of the event loop."""
    windows = []

    def build(task):
        windows.append(window := MainWindow(Workspace(example(task)), hurry=True))
        qtbot.addWidget(window, before_close_func=MainWindow.close_without_asking)
        return window.lab.method_column

    return build


@pytest.mark.parametrize("task", ["regress", "reduce"])
def test_the_schools_are_greyed_out_rightly_from_the_start(hurried, task):
    usable = {school for school, button in hurried(task).schools.items() if button.isEnabled()} - {EXTERNAL_SCHOOL}
    assert usable == {kind.school for kind in mllab.methods() if task in kind.tasks}


def test_the_list_of_methods_is_whole_however_soon_it_is_opened(hurried):
    picker = hurried("classify").picker
    picker.showPopup()
    listed = [picker.itemData(index) for index in range(picker.count())]
    picker.hidePopup()
    assert listed == [
        kind.id for kind in mllab.methods() if kind.school == "connectionism" and "classify" in kind.tasks
    ]


def test_rows_that_come_late_take_their_declared_places_and_show_their_values(themed, qtbot):
    def stops(*methods):
        qtbot.addWidget(form := Form(methods[0], print))
        for method in methods:
            form.show_settings(method)
        form.more.click()
        return form, [each.accessibleName() for each in tab_stops(form)]

    last = mllab.method("linear", optimiser="sgd", regulariser="l1", rate=0.25)
    form, late = stops(mllab.method("linear", optimiser="newton", regulariser="none"), last)
    shown = [each for each in last.parameters().values() if each.when(last)]
    common, rare = ([each.label for each in shown if each.rare == flag] for flag in (False, True))
    expected = [*common, form.more.accessibleName(), *rare]
    assert [name for name in dict.fromkeys(late) if name in expected] == expected
    assert form.controls["rate"].box.text() == "0.25"
    assert form.controls["regulariser"].currentData() == "l1"
