"""A student's method: a plain class in a .py file, with `train` and `scores`. See docs/own-method.md."""

import copy
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import Field, dataclass, replace
from functools import lru_cache, partial
from importlib.util import decode_source
from pathlib import Path
from types import GeneratorType, ModuleType
from typing import Any

import numpy as np

from mllab.base.arrays import Floats
from mllab.base.errors import InputError
from mllab.base.file_faults import cause_of
from mllab.base.parameters import always
from mllab.base.tasks import CLASSIFY, SUPERVISED
from mllab.data.sample import Sample
from mllab.external.helpers import FINDER, Helper, helpers_of
from mllab.external.method import RESERVED_NAMES, MethodSpec, kind_of
from mllab.external.model import ExternalModel
from mllab.figures.typesetting import typeset_within_limits
from mllab.model.method import Method
from mllab.model.model import Model

_MOST_BYTES = 1_000_000


@dataclass(frozen=True)
class Script:
    """A script is a file as it was when loaded, so that every worker runs the same code."""

    path: Path
    text: str
    helpers: tuple[Helper, ...]

    def take_turn(self) -> None:
        """From now on `import` finds this script's helpers."""
        FINDER.serve(self, self.path.parent, self.helpers)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Run the script's code within this, so that an exception becomes a message that quotes the student's line."""
        self.take_turn()
        try:
            yield
        except (Exception, SystemExit) as error:
            reason = error.msg if isinstance(error, SyntaxError) else str(error)
            raise InputError(f"{self._place_of(error)}\n{type(error).__name__}: {reason:.400}") from error

    def _place_of(self, error: BaseException) -> str:
        texts = {self.path: self.text} | {helper.path: helper.text for helper in self.helpers}
        places = [(Path(frame.f_code.co_filename), line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((Path(error.filename), error.lineno or 1))
        for path, line in reversed(places):
            if path in texts:
                quoted = "".join(texts[path].split("\n")[line - 1 : line]).strip()
                return f"{path.name}, line {line}: {quoted}"
        return self.path.name


@lru_cache(maxsize=4)
def _class_in(script: Script) -> Any:
    # Dataclasses look their module up.
    module = ModuleType("mllab_own_method")
    sys.modules[module.__name__] = module
    module.__file__ = str(script.path)
    with script.blamed():
        exec(compile(script.text, script.path, "exec"), vars(module))
    own = (each for each in vars(module).values() if isinstance(each, type) and each.__module__ == module.__name__)
    if found := [each for each in own if hasattr(each, "train") and hasattr(each, "scores")]:
        return found[-1]
    raise InputError(f"{script.path.name} needs a class with the methods train(self, X, y, rng) and scores(self, X).")


@dataclass(frozen=True, kw_only=True, eq=False)
class StudentsMethod(MethodSpec):
    script: Script

    def train(self, settings: Mapping[str, Any], data: Sample, rng: np.random.Generator) -> Iterator[Model]:
        kind = _class_in(self.script)
        X = data.X.copy()
        y = data.y.copy()
        step = -1
        with self.script.blamed():
            learner = kind()
            vars(learner).update(settings)
            steps = learner.train(X, y, rng)
            if not isinstance(steps, GeneratorType):
                steps = ["There are no steps. To have some, yield a sentence after each."]
            for step, sentence in enumerate(steps):
                # The copy keeps this step as it is while training goes on.
                frozen = copy.deepcopy(learner, {id(X): X, id(y): y})
                has_stars = hasattr(frozen, "marks") and data.places.shape[1] == 2
                stars = np.array(frozen.marks(), dtype=np.float64).reshape(-1, 2) if has_stars else None
                yield ExternalModel(data, step, partial(self._scores, frozen), str(sentence or f"Step {step}."), stars)
                self.script.take_turn()
        if step < 0:
            raise InputError(f"train in {self.origin} ended before its first yield.")

    def _scores(self, learner: Any, X: Floats) -> Floats:
        with self.script.blamed():
            return np.array(learner.scores(X), dtype=np.float64)


def spec_in(path: Path) -> StudentsMethod:
    """Run the file, and describe the method that it defines."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path.name} is larger than the limit of 1 MB for a method.")
        script = Script(path, decode_source(path.read_bytes()), helpers_of(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause_of(error, path)}.") from None
    except (SyntaxError, UnicodeError):
        raise InputError(f"{path.name} is not Python text. Save it in UTF-8.") from None
    kind = _class_in(script)
    members = {name: value for base in reversed(kind.__mro__) for name, value in vars(base).items()}
    # A `when` is the student's code, which the window must not run.
    parameters = {
        name: replace(value.metadata["parameter"], when=always, live=False, automatic=False)
        for name, value in members.items()
        if isinstance(value, Field) and value.metadata
    }
    for name in parameters.keys() & RESERVED_NAMES:
        raise InputError(f"The lab has its own use for the name {name!r}. Rename that parameter in {path.name}.")
    tasks = members.get("tasks", [CLASSIFY])
    if not isinstance(tasks, list | tuple) or not tasks or any(task not in SUPERVISED for task in tasks):
        raise InputError(f'tasks in {path.name} must be a list of "classify", "regress" or both.')
    spec = StudentsMethod(
        name=kind.__name__,
        origin=path.name,
        tasks=tuple(tasks),
        idea=(kind.__doc__ or "Your own method.").strip().split("\n")[0],
        criterion=tuple(filter(None, str(members.get("criterion", "")).strip().split("\n"))),
        parameters=parameters,
        script=script,
    )
    for line in spec.criterion:
        try:
            typeset_within_limits(line)
        except InputError as error:
            raise InputError(f"{error} Simplify the criterion in {path.name}.") from None
        except Exception as error:
            raise InputError(f"The criterion in {path.name} is not LaTeX that can be typeset: {line}") from error
    with script.blamed():
        for task in tasks:
            kind_of(spec)(task=task)
    return spec


def load_method(path: str | os.PathLike[str], /, **settings: Any) -> Method:
    """Load the method in a .py file, with its parameters and `task` as given. This runs the file."""
    return kind_of(spec_in(Path(path).absolute())).configured(**settings)
