import pytest
from PySide6.QtCore import Qt


def type_into_search(user, words):
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.window.find_method()
    search = user.lab.method_column.search
    user.qtbot.keyClicks(search, words)
    return search


def find(user, words):
    user.qtbot.keyClick(type_into_search(user, words).popup, Qt.Key.Key_Return)
    user.wait()
    return user.experiment.method


def test_a_name_sets_its_method_whatever_was_used_before(user):
    user.choose_method("linear")
    user.pick(user.controls["loss"], "hinge")
    method = find(user, "lasso")
    assert (method.id, method.task, method.loss, method.regulariser) == ("linear", "classify", "logistic", "l1")
    user.command("Undo")
    assert find(user, "linear model").loss == "hinge"
    method = find(user, "Nadaraya")
    assert (method.id, method.task) == ("parzen", "regress")


@pytest.mark.parametrize("presenting", [False, True])
@pytest.mark.parametrize("words", ["", "tree"])
def test_escape_closes_the_search_and_does_nothing_else(user, words, presenting):
    if presenting:
        user.window.presenter.toggle()
    user.window.document.look(picked=3)
    before = user.experiment
    search = type_into_search(user, words)
    assert (search.hasFocus(), search.popup.isVisible()) == (True, bool(words))
    user.qtbot.keyClick(search.popup if words else search, Qt.Key.Key_Escape)
    assert (search.text(), search.hasFocus(), search.popup.isVisible()) == ("", False, False)
    assert (user.experiment, user.window.document.view.picked, user.window.presenter.on) == (before, 3, presenting)
