"""A worker sets a scene up here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from mllab.base.errors import InputError
from mllab.base.jobs import Job, Progress
from mllab.figures.typesetting import typeset_within_limits
from mllab.files.experiment_file import workspace_from
from mllab.files.workspace import BESIDE, ROW, SWITCHES, Arrangement, Workspace
from mllab.lessons.changes import changed
from mllab.lessons.lesson import Lesson, Scene, read_lesson
from mllab.lessons.markup import formulas_of


def workspace_of(scene: Scene) -> Workspace | None:
    saved = workspace_from(scene.saved.encode(), scene.title) if scene.saved else None
    if not scene.setup:
        return saved and _on_stage(saved, scene)
    workspace = _on_stage(changed(saved, scene.setup), scene)
    assert workspace.arrangement
    # Every switch is named, so that none carries over from the scene before.
    view = workspace.arrangement.view(workspace.experiment)
    switches = {name: getattr(view, name) for name in SWITCHES}
    return replace(workspace, arrangement=replace(workspace.arrangement, switches=switches))


def _on_stage(workspace: Workspace, scene: Scene) -> Workspace:
    """A scene stands its views beside the canvas, unless it asks for another layout."""
    arrangement = workspace.arrangement or Arrangement()
    if arrangement.layout == ROW and "layout" not in scene.setup:
        arrangement = replace(arrangement, layout=BESIDE)
    return replace(workspace, arrangement=with_named_panels(arrangement, scene, revealed=scene.question is None))


def with_named_panels(arrangement: Arrangement, scene: Scene, revealed: bool) -> Arrangement:
    """Bring into view the panels whose titles are in bold in what the student can read."""
    question = scene.question
    texts = [scene.text, question.ask if question else ""]
    if revealed:
        texts += [question.explanation if question else "", scene.challenge.ask if scene.challenge else ""]
    words = " ".join(" ".join(texts).split())
    named = [place for place, title in enumerate(arrangement.panels) if f"**{title}**" in words]
    return replace(arrangement, alongside=tuple(sorted({*arrangement.alongside, *named} - {arrangement.enlarged or 0})))


@dataclass(frozen=True)
class ReadLesson(Job[Lesson]):
    path: Path

    def run(self, progress: Progress) -> Lesson:
        return read_lesson(self.path)


@dataclass(frozen=True)
class PreparedScene:
    workspace: Workspace | None
    formulas: Mapping[str, bytes]
    """These are SVG pictures, by their LaTeX. One that cannot be typeset is absent, and is shown as it was written."""
    refusal: str = ""
    """This says why a formula is absent, if it was refused for its size."""


@dataclass(frozen=True)
class SetUp(Job[PreparedScene]):
    gives_way = True
    scene: Scene

    def run(self, progress: Progress) -> PreparedScene:
        scene = self.scene
        formulas = {}
        refusal = ""
        for latex in formulas_of(scene):
            try:
                formulas[latex] = typeset_within_limits(latex)
            except InputError as error:
                refusal = f"{error} It is shown as it was written, as are those after it."
                break
            except Exception:
                continue
        return PreparedScene(workspace_of(scene), formulas, refusal)
