"""These dialogs list the shortcuts, which are read off the commands, and tell about the program."""

from collections.abc import Iterator, Mapping

from PySide6.QtWidgets import QApplication, QDialog, QHBoxLayout, QMenu, QWidget

from ..plot.key_pointer import PLOT_KEYS
from ..style.look import px
from ..widgets.basic import button, column, heading, keys_of, label, row
from ..widgets.keys import native

_COLUMNS = 4


def shortcuts_in(menu: QMenu) -> Iterator[tuple[str, str]]:
    # In PySide 6.8, `action.menu()` would leave the submenu's commands unusable.
    submenus = {each.title(): each for each in menu.findChildren(QMenu)}
    for action in menu.actions():
        if submenu := submenus.get(action.text()):
            if inner := [keys for _, keys in shortcuts_in(submenu)]:
                yield action.iconText(), f"{inner[0]} to {inner[-1]}"
        elif keys_of(action):
            yield action.iconText().rstrip("…"), keys_of(action)


def _as_on_this_system(keys: str) -> str:
    """Qt has no name for all four arrows, so a letter stands in while it translates the modifiers."""
    written = native(keys.replace("Arrows", "A"))
    return written.removesuffix("A") + "Arrows" if keys.endswith("Arrows") else written


class ShortcutList(QDialog):
    def __init__(self, parent: QWidget, groups: Mapping[str, QMenu]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Shortcuts")
        self.listed = {title: dict(shortcuts_in(menu)) for title, menu in groups.items()}
        self.listed["In a plot"] = {name: _as_on_this_system(keys) for name, keys in PLOT_KEYS.items()}
        columns = [column(spacing=3) for _ in range(_COLUMNS)]
        for title, shortcuts in self.listed.items():
            shortest = min(columns, key=lambda each: each.count())
            shortest.addWidget(heading(title))
            for name, keys in shortcuts.items():
                shortest.addLayout(row(label(name, "sentence"), None, label(keys, "keys"), spacing=8))
            shortest.addSpacing(px(8))
        for each in columns:
            each.addStretch()
        column(row(*columns, spacing=22), _closer(self), on=self, margins=(18, 10, 18, 12))


class About(QDialog):
    def __init__(self, parent: QWidget) -> None:
        # Importing it would slow the launch.
        from importlib.metadata import version

        super().__init__(parent)
        self.setWindowTitle("About mllab")
        picture = label()
        picture.setPixmap(QApplication.windowIcon().pixmap(px(72)))
        words = column(
            label(f"mllab {version('mllab')}", "brand"),
            label("A laboratory for classical machine learning."),
            label("Made with Qt, pyqtgraph, NumPy and SciPy, and set in Inter.", "muted"),
            None,
        )
        column(row(picture, words, spacing=16), _closer(self), on=self, margins=(18, 18, 18, 12))


def _closer(dialog: QDialog) -> QHBoxLayout:
    return row(None, button("Close", "Back to the lab.", dialog.accept, style="primary"))
