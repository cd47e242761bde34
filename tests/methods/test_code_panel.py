"""The Code panel shows the functions that really run, and fits a slide."""

import re
import sys
from contextlib import suppress

import numpy as np
import pytest
from support import served

import mllab
from mllab.base.compiled import Loop
from mllab.base.parameters import Choice, Switch
from mllab.data.generators import Recipe
from mllab.evaluation.experiment import Experiment
from mllab.evaluation.run import Run
from mllab.model.source import plain_function
from mllab.model.view import method_view
from mllab.scene.messages import Panels
from mllab.scene.panels.code import highlighted

MOST_LINES, MOST_COLUMNS = 44, 100
GENERATORS = {"classify": ("moons", "mixture"), "regress": ("waves",)}
# Run as Python, its first generation of networks would take half a minute.
SMALLER = {"genetic_search": {"population": 4, "epochs": 5}}
CASES = [(kind.id, task) for kind in mllab.methods() for task in kind.tasks]


def runs_of(id, task):
    """The defaults, and each choice and switch changed alone; for two classes and for three."""
    usual = mllab.method(id, task=task, **SMALLER.get(id, {}))
    methods = [usual]
    for name, parameter in usual.parameters().items():
        is_choice, is_switch = type(parameter) is Choice, isinstance(parameter, Switch)
        for value in parameter.options_for(task) if is_choice else [False, True] if is_switch else []:
            with suppress(mllab.InputError):
                methods.append(usual.changed(name, value))
    for generator in GENERATORS.get(task, ("three_groups",)):
        points = Recipe(generator=generator, size=40, task=task).points()
        share = 0.5 if usual.uses_unlabelled and task == "classify" else 1.0
        for method in dict.fromkeys(methods):
            with suppress(mllab.InputError):
                yield Run(Experiment(points, method, share_labelled=share))


def never_called(functions, run):
    """Those of the functions that neither training nor answering calls."""
    waiting = {plain_function(function).__code__ for function in functions}
    sys.setprofile(lambda frame, event, argument: waiting.discard(frame.f_code))
    try:
        for model in run.experiment.method.train(run.sample, np.random.default_rng(0)):
            if waiting:
                model.scores(run.sample.X[:2])
            if not waiting:
                break
    finally:
        sys.setprofile(None)
    return sorted(code.co_name for code in waiting)


@pytest.fixture
def interpreted(monkeypatch):
    """Compiled loops run as Python, so that their calls can be seen."""
    monkeypatch.setattr(Loop, "may_compile", lambda: False)
    for loop in Loop.every:
        monkeypatch.setattr(loop, "_machine_code", None)


@pytest.mark.parametrize(("id", "task"), CASES)
def test_it_shows_what_runs_and_fits_a_slide(id, task, interpreted):
    checked = set()
    for run in runs_of(id, task):
        method = run.experiment.method
        functions = tuple(method_view(method).code(run.sample))
        if functions in checked:
            continue
        checked.add(functions)
        excerpt = method_view(method).excerpt(run.sample)
        lines = [row[0] for row in highlighted(excerpt).rows]
        assert functions, method
        assert excerpt.formulas, "the file's docstring has no indented formulas"
        assert all(source in "\n".join(lines) for source in excerpt.functions)
        assert len(lines) <= MOST_LINES, method
        assert max(map(len, lines)) <= MOST_COLUMNS, max(lines, key=len)
        assert not never_called(functions, run), method
    assert checked


@pytest.mark.parametrize(
    ("id", "settings", "shown", "hidden"),
    [
        ("linear", {"optimiser": "adam"}, "adam_step", "momentum_step"),
        ("linear", {"optimiser": "momentum"}, "momentum_step", "adam_step"),
        ("mlp", {}, "backward", "momentum_step"),
        ("tree", {}, "gini", "entropy"),
        ("tree", {"criterion": "entropy"}, "entropy", "gini"),
        ("tree", {}, "best_split", "entropy"),
        ("svm", {}, "select_pair", "adam_step"),
        ("adaboost", {}, "reweight", "adam_step"),
        ("rbf_network", {}, "e_step", "adam_step"),
    ],
)
def test_it_follows_the_settings(id, settings, shown, hidden):
    experiment = Experiment(Recipe(generator="moons", size=40).points(), mllab.method(id, **settings))
    ((_, panel),) = served(experiment, panels=("Code",))[Panels].shown
    highlighted_names = [span.text for line in panel.lines for span in line if span.syntax == "function"]
    assert shown in highlighted_names
    assert hidden not in highlighted_names


@pytest.mark.parametrize("kind", mllab.methods(), ids=lambda kind: kind.id)
def test_an_algorithm_opens_with_its_source_and_draws_nothing(kind):
    module = sys.modules[kind.__module__]
    assert re.search(r"\b(1[789]|20)\d\d\b", module.__doc__), "the docstring does not say where the method is from"
    origins = {getattr(value, "__module__", "") or "" for value in vars(module).values()}
    assert not [name for name in origins if name.startswith("mllab.figures") or name.endswith((".view", "_view"))]
