"""A student's method runs with the modules beside it as they were when it was loaded."""

import os
import sys

import numpy as np
import pytest

import mllab

METHOD = """{top}
class Constant:
    tasks = ["regress"]
    def train(self, X, y, rng):
        pass
    def scores(self, X):
        {inner}
        return X[:, 0] * 0 + value()
"""
X = np.arange(8.0).reshape(4, 2)


def write(path, text):
    """Always at the same time, which Python's own cache of modules takes for no change."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    os.utime(path, (1e9, 1e9))


def answer(method):
    return method.fit(X, X[:, 0]).scores(X)[0, 0]


@pytest.mark.parametrize(
    ("top", "inner", "file"),
    [
        ("from aid import value", "", "aid.py"),
        ("", "from aid import value", "aid.py"),
        ("from between import value", "", "aid.py"),
        ("from bare import aid; value = aid.value", "", "bare/aid.py"),
        ("from kit import value", "", "kit/aid.py"),
        ("import importlib; value = importlib.import_module('aid').value", "", "aid.py"),
    ],
)
def test_each_load_keeps_the_helper_that_it_found(tmp_path, monkeypatch, top, inner, file):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    write(tmp_path / "mine.py", METHOD.format(top=top, inner=inner))
    write(tmp_path / "between.py", "from aid import *")
    write(tmp_path / "kit/__init__.py", "from .aid import value")
    loaded = []
    for value in (1, 2):
        write(tmp_path / file, f"def value(): return {value}")
        loaded.append(mllab.load_method(tmp_path / "mine.py"))
        assert answer(loaded[-1]) == value
    assert [answer(method) for method in loaded] == [1, 2]


def test_two_students_may_give_their_helpers_the_same_name(tmp_path):
    for value in (1, 2):
        write(tmp_path / f"{value}/mine.py", METHOD.format(top="", inner="from aid import value"))
        write(tmp_path / f"{value}/aid.py", f"def value(): return {value}")
    loaded = [mllab.load_method(tmp_path / f"{value}/mine.py") for value in (1, 2)]
    assert [answer(method) for method in loaded * 2] == [1, 2, 1, 2]


@pytest.mark.parametrize(("line", "fault"), [("return 1 / 0", "ZeroDivisionError"), ("return 1 +", "SyntaxError")])
def test_a_fault_in_a_helper_is_told_with_its_line(tmp_path, line, fault):
    write(tmp_path / "mine.py", METHOD.format(top="from aid import value", inner=""))
    write(tmp_path / "aid.py", f"def value():\n    {line}\n")
    with pytest.raises(mllab.InputError) as caught:
        answer(mllab.load_method(tmp_path / "mine.py"))
    assert str(caught.value).startswith(f"aid.py, line 2: {line}\n{fault}")
