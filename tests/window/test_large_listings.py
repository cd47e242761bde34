from mllab.ui.panels.listing_view import ListingView

from mllab.figures.figure import Listing


def test_the_type_grows_in_a_large_panel_while_every_rule_stays_whole(qtbot):
    view = ListingView()
    qtbot.addWidget(view)
    view.resize(900, 150)
    view.show()
    rules = [(str(t), "class B if −0.352 < x₁ ≤ 0.965 and x₂ ≤ 0.0691") for t in range(12)]
    view.show_listing(Listing(("", "Rule"), rules))
    usual = view.fontMetrics().height()
    view.resize(900, 600)
    qtbot.waitUntil(lambda: view.fontMetrics().height() > 1.2 * usual)
    assert view.columnWidth(1) > view.fontMetrics().horizontalAdvance(rules[0][1])
    assert view.horizontalHeader().length() <= view.viewport().width()
    assert 12 * view.fontMetrics().height() <= view.verticalHeader().length() <= view.viewport().height()
    view.show_listing(Listing(("", "Rule"), rules * 5))
    assert view.fontMetrics().height() == usual
