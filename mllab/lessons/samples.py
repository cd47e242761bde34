"""The samples that students may be given. Setting the homework and marking it both work them out here."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property

from mllab.base.errors import InputError
from mllab.files.workspace import Workspace
from mllab.lessons.attempt import Attempt
from mllab.lessons.changes import changed
from mllab.lessons.fresh import broken_claims, is_conclusion, on_fresh_sample
from mllab.lessons.homework import in_order_of_choice, on_sample
from mllab.lessons.lesson import Changes, Lesson, Question, Scene
from mllab.lessons.staging import workspace_of

# Seeds start well above those that a lesson is likely to have for itself.
_FIRST_SEED = 1001
_TRIED_FIRST = 12
_FEWEST_FAIR = 3
# The fewer scenes vary, the more seeds each needs, so that two students of a class seldom share all their samples.
_SEEDS_BY_SCENES = {1: 240, 2: 40}
_USUAL_SEEDS = 20
_FIGURE = re.compile(r"\d+(?:\.\d+)?")


def revealed(scene: Scene) -> Workspace | None:
    """Set the scene up as its challenge finds it."""
    workspace = workspace_of(scene)
    return changed(workspace, scene.question.then) if workspace and scene.question else workspace


def is_marked(scene: Scene) -> bool:
    return bool(scene.challenge or (scene.question and scene.question.options))


class SceneSamples:
    """Each sample of one scene is tried once at most, and only when it is asked about."""

    def __init__(self, scene: Scene) -> None:
        self._scene = _with_claims_that_count(scene)
        self._faults: dict[int, str] = {}

    @cached_property
    def _seeded(self) -> list[str]:
        """List the changes that take a sample's seed. A scene with fixed points has none."""
        fresh = on_fresh_sample(self._scene, _FIRST_SEED)
        workspace = workspace_of(self._scene)
        if not (fresh and workspace):
            return []
        is_generated = workspace.experiment.recipe and fresh.setup.get("data_seed") == _FIRST_SEED
        names = ["data_seed" if is_generated else "split_seed", "seed"]
        other = workspace_of(on_sample(self._scene, dict.fromkeys(names, _FIRST_SEED)))
        return names if other and other.experiment.points != workspace.experiment.points else []

    def candidates(self, count: int) -> list[Changes]:
        return [dict.fromkeys(self._seeded, seed) for seed in range(_FIRST_SEED, _FIRST_SEED + count)]

    @cached_property
    def why_common(self) -> str:
        """Say why all students keep the scene's own sample, or nothing if they need not."""
        scene = self._scene
        if not is_marked(scene):
            return "nothing in it is marked"
        if not self._seeded:
            return "its points are fixed"
        if scene.challenge and not scene.challenge.solution:
            return "its challenge has no solution to try on other samples"
        faults: list[str] = []
        for tried, sample in enumerate(self.candidates(_TRIED_FIRST), 1):
            faults += filter(None, [self.fault(sample)])
            if tried - len(faults) == _FEWEST_FAIR:
                return ""
        return f"on most other samples {', or '.join(fault for fault, _ in Counter(faults).most_common())}"

    def fault(self, sample: Changes) -> str:
        """Say what makes the sample unfair, or nothing if it is fair."""
        if sample["seed"] not in self._faults:
            try:
                self._faults[sample["seed"]] = self._fault(sample)
            except InputError:
                self._faults[sample["seed"]] = "it cannot be set up"
        return self._faults[sample["seed"]]

    def _fault(self, sample: Changes) -> str:
        challenge = self._scene.challenge
        if challenge and self.is_solved(sample, {}):
            return "its challenge is solved from the start"
        if challenge and not self.is_solved(sample, challenge.solution):
            return "its solution fails"
        return "a claim or a quoted figure is false" if broken_claims(on_sample(self._scene, sample)) else ""

    def is_solved(self, sample: Changes, changes: Changes) -> bool:
        start = revealed(on_sample(self._scene, sample))
        assert start
        assert self._scene.challenge
        return Attempt(self._scene.challenge, start.experiment, changed(start, changes)).run(lambda share: None).solved


def _with_claims_that_count(scene: Scene) -> Scene:
    """A figure that only the explanation quotes may differ, since the students' copy has no explanation."""
    question = scene.question
    if not question:
        return scene
    return replace(
        scene,
        question=replace(
            question, claims=tuple(each for each in question.claims if is_conclusion(each) or _is_quoted(each, scene))
        ),
    )


def _is_quoted(claim: str, scene: Scene) -> bool:
    question = scene.question or Question(ask="")
    texts = [question.ask, *question.options, *((scene.challenge.ask, scene.challenge.hint) if scene.challenge else ())]
    return bool(_digits(claim.rpartition(",")[2]) & _digits(" ".join(texts)))


def _digits(text: str) -> set[str]:
    """Find the significant digits of each number, so that 0.14 matches 14%."""
    return {figure.replace(".", "").strip("0") for figure in _FIGURE.findall(text)}


class LessonSamples:
    def __init__(self, lesson: Lesson) -> None:
        self.scenes = [SceneSamples(scene) for scene in lesson.scenes]

    def candidates(self, place: int) -> list[Changes]:
        if self.scenes[place].why_common:
            return []
        varying = sum(not each.why_common for each in self.scenes)
        return self.scenes[place].candidates(_SEEDS_BY_SCENES.get(varying, _USUAL_SEEDS))

    def of_student(self, name: str, place: int, claimed_seed: int | None) -> Changes:
        """Find the first fair sample in the name's order. The common one is no change.

        A claimed seed that comes before any fair one is tried only for a challenge that is solved from the start.
        That spares most of the fits, and the student could gain nothing else by it.
        """
        scene = self.scenes[place]
        for sample in in_order_of_choice(self.candidates(place), name, place):
            if (sample["seed"] == claimed_seed and not scene.is_solved(sample, {})) or not scene.fault(sample):
                return sample
        return {}
