"""Walks over what is on view, and names each control that lacks a tooltip or a name, and each text that is cut off."""

from mllab.ui.canvas.legend import Legend
from mllab.ui.plot.plot import Plot
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTextEdit,
    QWidget,
)

CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QTextEdit,
    Plot,
)


def controls_in(window):
    """Without the inner parts of a control."""
    return [
        each
        for each in window.findChildren(QWidget)
        if isinstance(each, CONTROLS)
        and each.isVisible()
        and each.window() is window.window()
        and not isinstance(each, QHeaderView)
        and not isinstance(each.parent(), CONTROLS)
    ]


def faults_in(window):
    for _ in range(4):
        QApplication.processEvents()
    faults = []
    for control in controls_in(window):
        # A tooltip over a plot would cover what is being drawn.
        checks = {"no name": control.accessibleName(), "no tooltip": control.toolTip() or isinstance(control, Plot)}
        checks["out of the keyboard's reach"] = control.focusPolicy() & Qt.FocusPolicy.TabFocus
        faults += [f"{fault}: {_called(control)}" for fault, passed in checks.items() if not passed]
    for widget in window.findChildren(QWidget):
        if (
            isinstance(widget, (*CONTROLS, QLabel, Legend))
            and widget.isVisible()
            and widget.window() is window.window()
            and (_overflows(widget) or _sticks_out(widget))
        ):
            faults.append(f"cut off: {_called(widget)}")
    return faults


def _called(widget):
    return f"{type(widget).__name__} {widget.text() if isinstance(widget, QLabel) else widget.accessibleName()!r}"


def _overflows(widget):
    if isinstance(widget, Legend):
        return not widget.holds(widget.entries)
    if isinstance(widget, QLabel) and widget.wordWrap():
        return bool(widget.text()) and QLabel.heightForWidth(widget, widget.width()) > widget.height()
    if isinstance(widget, QLineEdit):
        return widget.fontMetrics().horizontalAdvance(widget.text()) + 6 > widget.width()
    if isinstance(widget, QLabel):
        return widget.fontMetrics().horizontalAdvance(widget.text()) > widget.width()
    if isinstance(widget, QAbstractButton) and widget.text():
        return widget.sizeHint().width() > widget.width() or widget.fontMetrics().height() > widget.height()
    return False


def _sticks_out(widget):
    """Of any widget that holds it. A column that scrolls may hold it below its edge."""
    holder, scrolls = widget, False
    while not holder.isWindow():
        holder = holder.parentWidget()
        scrolls |= holder.objectName() == "qt_scrollarea_viewport"
        box = QRect(widget.mapTo(holder, QPoint()), widget.size())
        if box.left() < 0 or box.right() >= holder.width() or (not scrolls and not holder.rect().contains(box)):
            return True
    return False
