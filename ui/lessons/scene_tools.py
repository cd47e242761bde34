"""The column of tools is folded away in a lesson, so a scene offers those that it speaks of."""

from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from mllab.lessons.lesson import Scene

from ..canvas.tools import TOOLS
from ..lab.lab import Lab
from ..widgets.basic import Picker, button, row

_RESAMPLE = "Resample"


def _named_in(scene: Scene, asking: bool) -> list[str]:
    """List the names in bold. A challenge that leaves the points free needs the tools for them, if it names none."""
    question = scene.question
    challenge = None if asking else scene.challenge
    texts = [scene.text]
    texts += [question.ask] if question else []
    texts += [question.explanation] if question and not asking else []
    texts += [challenge.ask, challenge.hint] if challenge else []
    names = [name for name, _, _ in TOOLS.values()] + [_RESAMPLE]
    named = [name for name in names if any(f"**{name}**" in text for text in texts)]
    return named or (["Point", "Erase", "Move"] if challenge and "points" in challenge.free else [])


class SceneTools(QWidget):
    def __init__(self, lab: Lab, scene: Scene, asking: bool = False) -> None:
        """While the scene is `asking`, the tools that only its answer or its challenge names are held back."""
        super().__init__()
        self._lab = lab
        self.names = _named_in(scene, asking)
        self.buttons: dict[str, QPushButton] = {
            key: button(name, help, partial(self._choose, key), checkable=True)
            for key, (name, _, help) in TOOLS.items()
            if name in self.names
        }
        self.classes = Picker("Class", lambda number: lab.draw_section.choose_class(int(number)), "The class to draw.")
        self.resample = button(_RESAMPLE, "Draw a new sample.", lab.source_section.resample.click)
        row(*self.buttons.values(), self.classes, self.resample, None, spacing=2, on=self)
        self.resample.setVisible(_RESAMPLE in self.names)
        lab.tools.changed.connect(self._show_state)
        lab.document.edited.connect(self._show_state)
        self._show_state()

    def _choose(self, key: str) -> None:
        self._lab.draw_section.tool_buttons[key].click()
        self._show_state()

    def _show_state(self) -> None:
        tools = self._lab.tools
        classes = self._lab.document.experiment.points.classes
        for key, each in self.buttons.items():
            each.setChecked(key == tools.tool)
        self.classes.offer({str(number): str(name) for number, name in enumerate(classes)}, str(tools.chosen_class))
        self.classes.setVisible(bool(classes) and not self.buttons.keys().isdisjoint({"point", "spray", "relabel"}))
