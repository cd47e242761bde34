"""A lesson's words have inline formulas, and its terms are explained on hover."""

import re

import pytest
from mllab.ui.widgets.prose import ProseLabel, rich_text
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QTextDocument
from PySide6.QtWidgets import QApplication, QToolTip

from mllab.figures.typesetting import typeset
from mllab.lessons.glossary import Glossary, spellings_of
from mllab.lessons.markup import formulas_in, in_a_line

GLOSSARY = Glossary(
    spellings_of(
        {
            "vector": "A vector is a list of numbers.",
            "support vector": "A support vector <b>holds</b> the band.",
            r"\langle; inner product": "It multiplies place by place.",
            r"\ell": "It counts the objects.",
            "EM": "It alternates two steps.",
        }
    )
)


def marked_up(text):
    return rich_text(text, {latex: typeset(latex) for latex in formulas_in(text)}, 15, GLOSSARY)


def as_read(text):
    document = QTextDocument()
    document.setHtml(marked_up(text))
    return document.toPlainText().replace("\u2060", "").replace("\ufffc", "□")


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("The weight $w_1$, and ($x^2$).", "The weight □ and (□"),
        ("It costs $5 and $6, or $5-$6.", "It costs $5 and $6, or $5-$6."),
        (r"A \$x\$ stays, as does $ x $.", "A $x$ stays, as does $ x $."),
        ("**The $a*b*c$ rule** and $$x$$ too", "The □ rule and □ too"),
        ("$a +\nb$ runs over a line's end", "□ runs over a line's end"),
        ("<a href='x'>vector</a> &amp;", "<a href='x'>vector</a> &amp;"),
    ],
)
def test_only_formulas_and_emphasis_are_markup(qapp, written, read):
    assert as_read(written) == read


def test_a_formulas_picture_takes_in_the_punctuation_after_it(qapp):
    bare, stopped = (int(re.search(r'width="(\d+)"', marked_up(text))[1]) for text in ("$x$ so", "$x$). So"))
    assert stopped > bare + 5


def test_a_formula_that_could_not_be_typeset_stays_as_typed(qapp):
    assert rich_text("So $x<y$.", {in_a_line("z"): typeset("z")}, 15) == "So $x&lt;y$."


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Support\nvectors are vectors.", ["support vector", "vector"]),
        ("A vectorised stem, or em, is no EM.", ["EM"]),
        (r"\sum^\ell\langle w,x\rangle \ellipse", [r"\ell", r"\langle"]),
    ],
)
def test_the_longest_term_is_found_in_any_of_its_forms(text, terms):
    assert [term for _, term in GLOSSARY.found_in(text)] == terms


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Support vectors", "A support vector &lt;b&gt;holds&lt;/b&gt; the band."),
        (r"$\ell\langle w,x\rangle$", "It counts the objects. It multiplies place by place."),
    ],
)
def test_the_pointer_on_a_term_or_a_formula_brings_its_meaning(qtbot, text, meaning):
    qtbot.addWidget(words := ProseLabel())
    words.setText(marked_up(text))
    words.adjustSize()
    words.show()
    place = QPointF(15, words.height() / 2)
    none = Qt.MouseButton.NoButton
    move = QMouseEvent(QEvent.Type.MouseMove, place, place, none, none, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(words, move)
    assert QToolTip.text() == f"<qt>{meaning}</qt>"
    QToolTip.hideText()
