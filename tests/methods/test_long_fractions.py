"""A stacked fraction cannot be broken across lines, so an evolved formula stacks only short ones."""

from mllab.figures.typesetting import typeset
from mllab.schools.evolutionism.formula import FEATURE
from mllab.schools.evolutionism.formula_spelling import spelled

X = (FEATURE, 0)
SUM = ("add", X, ("add", X, X))
LONG_SUM = ("add", SUM, X)


def test_a_short_fraction_is_stacked():
    assert spelled(("divide", X, SUM), "x", latex=True) == r"\frac{x_{1}}{x_{1}+x_{1}+x_{1}}"


def test_a_long_fraction_gets_a_slash_and_the_brackets_that_keep_its_meaning():
    latex = spelled(("multiply", ("divide", SUM, LONG_SUM), X), "x", latex=True)
    assert latex.replace("x_{1}", "x") == r"((x+x+x)\;/\;(x+x+x+x))\,x"
    assert typeset(latex)
