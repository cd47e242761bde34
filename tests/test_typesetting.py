"""A user's formula is typeset or refused, and never takes for ever."""

import sys

import pytest

import mllab
from mllab.figures import typesetting
from mllab.figures.typesetting import typeset_within_limits
from mllab.lessons.lesson import Scene
from mllab.lessons.staging import SetUp


def nested(opening, closing, depth=22):
    return opening * depth + "x" + closing * depth


FRACTION = nested(r"\frac{1}{", "}")


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(typesetting, "_MOST_CALLS", 300_000)


@pytest.mark.parametrize(
    "latex",
    [
        nested(r"\sqrt{", "}"),
        nested("x^{", "}"),
        nested(r"\left(", r"\right)"),
        nested("{", "}", 2000),
        nested(r"\begin{matrix}", r"\end{matrix}"),
        r"\newcommand{\twice}[1]{#1#1}" + nested(r"\twice{", "}", 40),
        r"x\hspace{99999999999em}x",
    ],
    ids=lambda latex: latex[:14],
)
def test_a_formula_that_blows_up_is_refused(latex, small_limit):
    with pytest.raises(mllab.InputError, match="to be typeset"):
        typeset_within_limits(latex)
    assert sys.getprofile() is None


def test_the_limit_holds_wherever_in_the_typesetter_it_is_reached(monkeypatch):
    for limit in range(3000, 9000, 37):
        monkeypatch.setattr(typesetting, "_MOST_CALLS", limit)
        with pytest.raises(mllab.InputError):
            typeset_within_limits(r"\frac{1}{\sqrt{x^{2}}}")


def test_a_heavy_formula_from_a_textbook_is_typeset():
    latex = (
        r"\exp\left(-\frac{1}{2}\left(\frac{\sqrt{\sum_{i=1}^{n}\left(x_i-\mu_{y_i}\right)^2}}{\sigma}\right)^2\right)"
    )
    assert b"<path" in typeset_within_limits(latex)


def test_a_scene_opens_without_the_formula_and_says_why(small_limit):
    staged = SetUp(Scene(title="s", text=f"$$a+b$$ $${FRACTION}$$")).run(lambda share: None)
    assert list(staged.formulas) == ["a+b"]
    assert "too deeply nested" in staged.refusal


def test_a_students_criterion_is_refused(tmp_path, small_limit):
    (path := tmp_path / "mine.py").write_text(f"class A:\n    criterion = {FRACTION!r}\n    train = scores = None")
    with pytest.raises(mllab.InputError, match=r"too deeply nested.*criterion in mine\.py"):
        mllab.load_method(path)
