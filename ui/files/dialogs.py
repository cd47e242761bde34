"""These dialogs ask their questions and leave the event loop running."""

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QMessageBox, QWidget

from ..widgets.tab_order import order_tabs

Button = QMessageBox.StandardButton


def open_once(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
    if not isinstance(dialog, QFileDialog | QMessageBox):
        order_tabs(dialog)


def ask_for_file(parent: QWidget, title: str, folder: Path, kinds: str, chosen: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, str(folder), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    open_once(dialog)


def ask_where_to_save(
    parent: QWidget, title: str, proposed: Path, chosen: Callable[[Path], object], failed: Callable[[str], object]
) -> None:
    """The name always ends in the proposed suffix, and no file is replaced that the user was not asked about."""

    def named(name: str) -> None:
        path = Path(name)
        if path.suffix.lower() == proposed.suffix:
            chosen(path)
        elif (path := path.with_name(path.name + proposed.suffix)).exists():
            failed(f"{path.name} exists already. Choose it by that name to replace it.")
        else:
            chosen(path)

    dialog = QFileDialog(parent, title, str(proposed.parent), f"*{proposed.suffix}")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(proposed.suffix[1:])
    dialog.selectFile(proposed.name)
    dialog.fileSelected.connect(named)
    open_once(dialog)


def ask(parent: QWidget, question: str, answers: Mapping[Button, Callable[[], object]]) -> QMessageBox:
    """Cancel is always offered too."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "mllab", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    for answer, action in answers.items():
        box.addButton(answer).clicked.connect(lambda checked=False, action=action: action())
    box.addButton(Button.Cancel)
    open_once(box)
    return box


def when(seconds: float) -> str:
    """Word a file's time for a question."""
    time = datetime.fromtimestamp(seconds)
    return f"on {time.day} {time:%B %Y} at {time:%H:%M}"


def finish_typing(window: QWidget) -> None:
    """A value that is being typed counts only once its box is left."""
    if isinstance(box := window.focusWidget(), QLineEdit):
        box.clearFocus()
