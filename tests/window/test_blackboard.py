"""The blackboard, a panel's ghost, and the card's idea and offer of data, as a user meets them."""

import pytest
from mllab.ui.panels.blackboard import Blackboard
from PySide6.QtGui import QGuiApplication

from mllab.figures.working import Equation, working


@pytest.fixture
def board(themed, qtbot):
    board = Blackboard()
    qtbot.addWidget(board)
    board.resize(500, 400)
    board.show()
    return board


def test_a_users_text_stays_text_on_the_board(board):
    board.show_working(working("<b>A</b>", [Equation("<img src=x>", "y = <i>", "1 + 1", "2")]))
    assert board.toPlainText().split("\n") == ["<b>A</b>", "<img src=x>", "y = <i> = 1 + 1 = 2"]


def test_the_type_shrinks_to_fit_and_then_the_board_scrolls(board, qtbot):
    sizes = []
    for lines in (2, 9, 40):
        board.show_working(working("A step", [Equation("The margin", "M = y·⟨w, x⟩", "1·0.5", "0.5")] * lines))
        qtbot.wait(1)
        sizes.append(board.type_size)
        assert (board.verticalScrollBar().maximum() > 0) == (lines == 40)
    assert sizes[0] > sizes[1] > sizes[2] == 12


def test_a_low_board_has_its_heading_and_key_equation_in_sight(board, qtbot):
    lines = [Equation(f"Line {n}", f"v{n} = a + b", "1 + 2", "3") for n in range(7)]
    board.resize(260, 100)
    board.show_working(working("A step", lines, key=4))
    qtbot.wait(1)
    in_sight = board.toPlainText()[: board.cursorForPosition(board.viewport().rect().bottomRight()).position()]
    assert in_sight.startswith("A step\nLine 4\nv4 = a + b = 1 + 2 = 3")
    assert all(line.text in board.toPlainText() for line in lines)
    board.resize(260, 80)
    qtbot.wait(1)
    assert board.toPlainText().startswith("A step\nv4 = a + b")
    board.resize(500, 500)
    qtbot.wait(1)
    assert board.toPlainText().startswith("A step\nLine 0")


def test_large_type_gives_way_to_keep_a_sum_on_one_line(board):
    board.show_working(working("A step", [Equation("The sum", "s", " + ".join(["0.125"] * 6), "0.75")]))
    assert 16 <= board.type_size < 24


def test_the_board_follows_the_timeline_and_is_copied(user):
    user.choose_method("adaboost")
    view = user.choose_panel("Worked step").view
    assert view.blackboard.isVisible()
    assert view.blackboard.toPlainText().startswith("Member 50 joins")
    user.window.document.set_step(3)
    user.wait()
    user.click(view.copy)
    assert QGuiApplication.clipboard().text().startswith("Member 3 joins")


def test_a_ghost_reaches_the_panels_and_a_button_turns_a_table_back(user):
    user.choose_method("adaboost")
    view = user.choose_panel("Members").view
    assert not view.turn_back.isVisible()
    user.lab.toggle_ghost()
    user.type(user.controls["rounds"], 7)
    assert view.caption.text().startswith("7 members")
    user.click(view.turn_back)
    assert view.caption.text().startswith("Pinned: rounds 50. 50 members")


def test_the_card_gives_the_idea_and_offers_unlabelled_points_to_a_method_that_needs_them(user):
    column = user.lab.method_column
    user.choose_method("pu")
    assert column.idea.text() == user.experiment.method.idea
    assert not user.experiment.hidden.any()
    user.click(column.showcase)
    assert user.experiment.hidden.any()
    assert not column.showcase.isVisible()
    user.choose_method("experts")
    user.click(column.showcase)
    assert user.experiment.recipe.generator == "xor"
    assert not user.experiment.hidden.any()
