"""Reading a worked step as a student would: by doing the arithmetic that is written on it."""

import re

import numpy as np
from support import served

import mllab
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.figures.figure import Focus
from mllab.figures.working import Working
from mllab.model.view import model_view
from mllab.scene.messages import Panels

NUMBER = re.compile(r"\d+\.?\d*(?:e[+-]\d+)?")
SPELLINGS = {"−": "-", "·": "*", "√": "sqrt", "∞": "inf", "^": "**", "%": "/100", "[": "(", "]": ")"}
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
AS_DIGITS = str.maketrans(SUPERSCRIPTS, "0123456789")
NAMES = {"sqrt": np.sqrt, "exp": np.exp, "log": np.log2, "inf": np.inf, "row": lambda *items: np.array(items)}


def readings(text):
    """The value of the text, and how far the rounding of its numbers could move that."""
    for written, meant in SPELLINGS.items():
        text = text.replace(written, meant)
    text = re.sub(r"(?<![a-z₂])\((?=[^()]*,)", "row(", text)
    literals = [float(each) for each in NUMBER.findall(text)]
    template = NUMBER.sub("{!r}", text).replace("₂", "")
    template = re.sub(f"[{SUPERSCRIPTS}]+", lambda found: "**" + found[0].translate(AS_DIGITS), template)
    value = eval(template.format(*literals), dict(NAMES))
    slack = 0.0
    for place, literal in enumerate(literals):
        nudged = [*literals[:place], literal * 1.005, *literals[place + 1 :]]
        slack += abs(eval(template.format(*nudged), dict(NAMES)) - value)
    return value, slack


def board(model, spot=None, picked=None):
    """The worked step, once each line that is written out in full has been found to come to its result."""
    worked = model_view(model).worked_step(Focus(spot, picked=picked))
    assert 3 <= len(worked.equations) <= 7
    for line in worked.equations:
        assert max(map(len, line)) <= 70, line
        assert not re.search(r"\b(nan|inf)\b", line.text), line
        if line.numbers and "…" not in line.numbers + line.result:
            value, slack = readings(line.numbers)
            result, rounding = readings(line.result)
            assert np.all(abs(value - result) <= slack + rounding + 6e-4 * ("%" in line.result) + 1e-12), line
    return worked


def check_opening(id):
    method = mllab.method(id)
    recipe = Recipe(generator=method.showcase, size=80)
    assert recipe.task == method.task
    shown = dict(served(Experiment(recipe.points(), method).generated(recipe))[Panels].shown)
    assert isinstance(shown["Worked step"], Working)
