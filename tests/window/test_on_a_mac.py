"""A Mac's trackpad and keys, as synthetic events."""

import ast
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from mllab.ui.widgets.keys import shortcuts
from PySide6.QtCore import QPoint, QPointF, Qt, QTranslator
from PySide6.QtGui import QKeySequence, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel, QWidget
from user import NO_BUTTON, NO_KEYS

ROOT = Path(__file__).parents[2]
COMMAND = Qt.KeyboardModifier.ControlModifier
PLACE = np.array([1.0, 0.5])
PC_KEYS = re.compile(r"\b(Ctrl|Alt|F\d\d?)\b")


def scroll(canvas, pixels, phase, holding=NO_KEYS):
    """Qt on a Mac gives a scroll both in pixels and as an angle, for a wheel too."""
    at = QPointF(*canvas.to_pixels(PLACE))
    event = QWheelEvent(at, canvas.mapToGlobal(at), pixels, pixels * 2, NO_BUTTON, holding, phase, False)
    QApplication.sendEvent(canvas.viewport(), event)


def gesture(canvas, kind, value):
    at = QPointF(*canvas.to_pixels(PLACE))
    device = QPointingDevice.primaryPointingDevice()
    event = QNativeGestureEvent(kind, device, 2, at, at, canvas.mapToGlobal(at), value, QPointF())
    QApplication.sendEvent(canvas.viewport(), event)


def test_two_fingers_pan_while_a_pinch_and_a_wheel_zoom(user):
    canvas = user.canvas
    size = canvas.visible.size
    pixel = canvas.to_pixels(PLACE)
    scroll(canvas, QPoint(), Qt.ScrollPhase.ScrollBegin)
    scroll(canvas, QPoint(20, -10), Qt.ScrollPhase.ScrollUpdate)
    scroll(canvas, QPoint(5, -2), Qt.ScrollPhase.ScrollMomentum)
    scroll(canvas, QPoint(), Qt.ScrollPhase.ScrollEnd)
    assert canvas.to_pixels(PLACE) - pixel == pytest.approx([25, -12])
    gesture(canvas, Qt.NativeGestureType.RotateNativeGesture, 30)
    assert canvas.visible.size == pytest.approx(size)

    for zoom, factor in (
        (lambda: gesture(canvas, Qt.NativeGestureType.ZoomNativeGesture, 0.05), 1 / 1.05),
        (lambda: gesture(canvas, Qt.NativeGestureType.ZoomNativeGesture, -0.05), 1 / 0.95),
        (lambda: scroll(canvas, QPoint(0, 60), Qt.ScrollPhase.NoScrollPhase), 0.835),
        (lambda: scroll(canvas, QPoint(0, -60), Qt.ScrollPhase.ScrollUpdate, COMMAND), 1 / 0.835),
    ):
        size = canvas.visible.size
        pixel = canvas.to_pixels(PLACE)
        zoom()
        assert canvas.visible.size == pytest.approx(size * factor, rel=0.002)
        assert canvas.to_pixels(PLACE) == pytest.approx(pixel)
    user.wait()
    assert canvas.backdrop.shown.window == canvas.visible


class MacKeyNames(QTranslator):
    """Off a Mac, Qt takes the keys' native names from a translator."""

    def isEmpty(self):
        return False

    def translate(self, context, text, *_):
        return {"Ctrl": "⌘", "Alt": "⌥", "Shift": "⇧"}.get(text, text) if context == "QShortcut" else text


@pytest.fixture
def mac_keys(qapp, monkeypatch):
    from mllab.ui.widgets import keys

    monkeypatch.setattr(keys, "sys", type("sys", (), {"platform": "darwin"}))
    names = MacKeyNames()
    qapp.installTranslator(names)
    yield
    qapp.removeTranslator(names)


def test_the_window_names_a_macs_keys_and_needs_no_function_key(mac_keys, user):
    user.command("New lesson")
    user.command("Shortcuts")
    widgets = user.window.findChildren(QWidget)
    said = [each.toolTip() for each in widgets] + [each.text() for each in widgets if isinstance(each, QLabel)]
    user.dialog.close()
    assert sum("⌘" in text for text in said) > 25
    assert any("⌥" in text for text in said)
    assert [text for text in said if re.search("Ctrl|Alt", text)] == []
    assert [name for name, each in user.window.commands.items() if re.search(r"F\d", each.shortcut().toString())] == []
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.qtbot.keyClick(user.window, Qt.Key.Key_P, COMMAND | Qt.KeyboardModifier.ShiftModifier)
    assert user.window.presenter.on


@pytest.mark.skipif(sys.platform == "darwin", reason="it is about the other systems")
def test_elsewhere_the_function_key_stays_first():
    assert shortcuts("F1; Ctrl+/") == [QKeySequence("F1"), QKeySequence("Ctrl+/")]


def test_no_sentence_and_no_lesson_spells_out_a_pcs_keys():
    sentences = [path.read_text(encoding="utf-8") for path in (ROOT / "resources" / "lessons").glob("*.mllesson")]
    for path in [*(ROOT / "ui").rglob("*.py"), *(ROOT / "mllab").rglob("*.py")]:
        if PC_KEYS.search(source := path.read_text(encoding="utf-8")):
            nodes = list(ast.walk(ast.parse(source)))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
            # A list of keys, such as "F1; Ctrl+/", is for Qt to read.
            sentences += [text for text in texts if " " in text.replace("; ", "")]
    assert [text for text in sentences if PC_KEYS.search(text)] == []
