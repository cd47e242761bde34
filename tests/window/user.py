"""Works the window with mouse and keyboard events, as a person would."""

import warnings

import numpy as np
from mllab.ui.files.import_dialog import ImportDialog
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

import mllab

LEFT, NO_BUTTON, NO_KEYS = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


class User:
    def __init__(self, window, qtbot):
        self.window, self.qtbot, self.lab, self.canvas = window, qtbot, window.lab, window.lab.canvas

    @property
    def experiment(self):
        return self.window.document.experiment

    @property
    def picture(self):
        return self.canvas.picture

    @property
    def controls(self):
        return self.lab.method_column.form.controls

    def wait(self):
        jobs = self.window.jobs
        self.qtbot.waitUntil(
            lambda: not any(each.busy for each in jobs) and self.lab.settled and self.window.lesson_controller.settled,
            timeout=30_000,
        )

    def click(self, widget):
        assert widget.isVisible()
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, pos=QPoint(min(8, widget.width() // 2), widget.height() // 2))
        self.wait()

    def command(self, name):
        self.window.commands[name].trigger()
        self.wait()

    def pick(self, picker, key):
        picker.showPopup()
        row = picker.model().index(picker.findData(key), 0)
        assert row.isValid()
        picker.view().setCurrentIndex(row)
        self.qtbot.keyClick(picker.view(), Qt.Key.Key_Return)
        self.wait()

    def type(self, row, text):
        row.box.selectAll()
        self.qtbot.keyClicks(row.box, str(text))
        self.qtbot.keyClick(row.box, Qt.Key.Key_Return)
        self.wait()

    def choose_method(self, id):
        self.click(self.lab.method_column.schools[mllab.method(id).school])
        self.pick(self.lab.method_column.picker, id)

    def choose_tool(self, tool):
        self.click(self.lab.draw_section.tool_buttons[tool])

    def choose_panel(self, title):
        self.pick(self.lab.panels[2].title, title)
        return self.lab.panels[2]

    def send(self, widget, kind, pixel, button=LEFT, held=LEFT):
        point = QPointF(*pixel)
        QApplication.sendEvent(widget, QMouseEvent(kind, point, widget.mapToGlobal(point), button, held, NO_KEYS))

    def mouse(self, kind, place, plot, button, held):
        plot = plot or self.canvas
        self.send(plot.viewport(), kind, plot.to_pixels(np.array(place, dtype=float)), button, held)

    def press(self, place, plot=None, button=LEFT):
        self.mouse(QEvent.Type.MouseButtonPress, place, plot, button, button)

    def move(self, place, plot=None, held=LEFT):
        self.mouse(QEvent.Type.MouseMove, place, plot, NO_BUTTON, held)

    def release(self, place, plot=None, button=LEFT):
        self.mouse(QEvent.Type.MouseButtonRelease, place, plot, button, NO_BUTTON)
        self.wait()

    def stroke(self, start, end=None, plot=None):
        self.press(start, plot)
        for place in [] if end is None else np.linspace(start, end, 12):
            self.move(place, plot)
        self.release(start if end is None else end, plot)

    def slide(self, slider, *shares):
        pixels = [(7 + share * (slider.width() - 14), 8) for share in shares]
        self.send(slider, QEvent.Type.MouseButtonPress, pixels[0])
        for pixel in pixels[1:]:
            self.send(slider, QEvent.Type.MouseMove, pixel, NO_BUTTON)
        self.send(slider, QEvent.Type.MouseButtonRelease, pixels[-1], held=NO_BUTTON)

    def drop(self, path, confirm=True):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            # The newest Qt would like a QPointF, which older ones refuse.
            events = [
                kind(QPoint(600, 300), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS)
                for kind in (QDragEnterEvent, QDropEvent)
            ]
        for event in events:
            QApplication.sendEvent(self.window, event)
        self.wait()
        if confirm and isinstance(self.dialog, ImportDialog):
            self.click(self.dialog.confirm)

    @property
    def dialog(self):
        return QApplication.activeModalWidget()

    def name_file(self, path):
        dialog = self.dialog
        assert isinstance(dialog, QFileDialog)
        # Qt keeps the typed name while its box has the focus.
        dialog.findChild(QLineEdit, "fileNameEdit").clearFocus()
        dialog.selectFile(str(path))
        assert dialog.selectedFiles()[0].startswith(path.as_posix())
        dialog.accept()
        self.wait()

    def answer(self, name):
        self.dialog.button(QMessageBox.StandardButton[name]).click()
        self.wait()

    def colour_at(self, place):
        """Red, green and blue, as they are painted."""
        x, y = self.canvas.to_pixels(np.array(place, dtype=float))
        return np.array(self.canvas.grab().toImage().pixelColor(int(x), int(y)).getRgb()[:3])
