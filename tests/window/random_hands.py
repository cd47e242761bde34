"""The random user's hand works controls as far as they are within reach, and notes what should come of that."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMessageBox
from user import LEFT, NO_BUTTON

PATIENCE = 120_000
_MOST_LOOKS = 400
_AGREEMENTS = (QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.Discard, QMessageBox.StandardButton.Ok)


class OutOfReachError(Exception):
    """What a deed needs is not on view, so the user lets it be."""


def need(thing):
    if not thing:
        raise OutOfReachError
    return thing


def one_of(options, share):
    return options[int(share * len(options))]


class Hand:
    """A hand does one deed. Its choices follow from its seed."""

    def __init__(self, user, watch, folder, seed):
        self.user = user
        self.window = user.window
        self.lab = user.lab
        self.document = user.window.document
        self.controller = user.window.lesson_controller
        self.watch = watch
        self.folder = folder
        self.rng = np.random.default_rng(seed)
        self.took_effect = lambda: False

    def expect_change(self, look):
        before = look()
        self.took_effect = lambda: look() != before

    def expect(self, outcome):
        self.took_effect = outcome

    def expect_writing(self, path):
        self.expect_change(lambda: path.exists() and path.stat().st_mtime_ns)

    def chance(self, share):
        return self.rng.random() < share

    def any_of(self, options):
        return one_of(need(list(options)), self.rng.random())

    def any_on_view(self, widgets):
        return self.any_of(each for each in widgets if each.isVisible() and each.isEnabled())

    def reach(self, widget):
        need(widget and widget.isVisible() and widget.isEnabled())
        need(self.user.dialog in (None, widget.window()))
        return widget

    def click(self, button):
        self.reach(button).click()

    def command(self, name):
        need(self.window.commands[name].isEnabled() and not self.user.dialog)
        self.window.commands[name].trigger()

    def pick(self, picker, key=None):
        self.reach(picker)
        rows = [row for row in range(picker.count()) if picker.model().item(row).isEnabled()]
        row = self.any_of(row for row in rows if key in (None, picker.itemData(row)))
        picker.setCurrentIndex(row)
        picker.activated.emit(row)

    def slide(self, slider):
        self.reach(slider).setSliderDown(True)
        for _ in range(2):
            slider.setValue(self.any_of(range(slider.minimum(), slider.maximum() + 1)))
        slider.setSliderDown(False)

    def drag(self, plot, pixels=None):
        viewport = self.reach(plot).viewport()
        if pixels is None:
            pixels = self.rng.uniform(0.2, 0.85, (3, 2)) * plot.size().toTuple()
        self.user.send(viewport, QEvent.Type.MouseButtonPress, pixels[0])
        for pixel in pixels[1:]:
            self.user.send(viewport, QEvent.Type.MouseMove, pixel, NO_BUTTON)
        self.user.send(viewport, QEvent.Type.MouseButtonRelease, pixels[-1], LEFT, NO_BUTTON)

    def click_heading(self, table):
        header = self.reach(table).horizontalHeader()
        across = int(self.rng.random() * min(header.length(), header.width()))
        self.user.qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(across, 8))

    def press(self, widget, key):
        self.user.qtbot.keyClick(self.reach(widget), Qt.Key[f"Key_{key}"])

    def write(self, box, text):
        self.reach(box).setFocus()
        box.selectAll()
        self.user.qtbot.keyClicks(box, text)

    def wait_until(self, condition):
        self.user.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def wait_for_files(self):
        files = self.window.files
        self.wait_until(lambda: not (files.reader.busy or files.writer.busy))

    def look_for(self, find):
        """Wait for what a reply may bring, but not to the end of a long computation."""
        for _ in range(_MOST_LOOKS):
            if find() or self.lab.settled:
                break
            self.user.qtbot.wait(20)
        return need(find())

    def dialog(self, kind):
        self.wait_for_files()
        need(isinstance(self.user.dialog, kind))
        return self.user.dialog

    def agree(self):
        """Say yes to a question, if there is one."""
        self.wait_for_files()
        if isinstance(box := self.user.dialog, QMessageBox):
            need(next(filter(None, map(box.button, _AGREEMENTS)), None)).click()
            self.wait_for_files()

    def name_file(self, path):
        dialog = self.dialog(QFileDialog)
        # Qt's question about replacing a file would run an event loop of its own.
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.findChild(QLineEdit, "fileNameEdit").clearFocus()
        dialog.selectFile(str(path))
        dialog.accept()
