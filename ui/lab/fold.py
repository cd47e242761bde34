"""A slim handle between a column and the stage folds the column away, and brings it back."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from ..style.look import px, styled
from ..style.theme import colour
from ..widgets.basic import describe

_WIDTH = 7


class Fold(QAbstractButton):
    """It is checked while its column is on view."""

    def __init__(self, column: QWidget, name: str, on_the_left: bool) -> None:
        super().__init__()
        self._on_the_left = on_the_left
        describe(self, name, f"Fold away the {name.lower()}, or bring it back.")
        self.setCheckable(True)
        self.setChecked(True)
        self.toggled.connect(column.setVisible)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        styled(self.setFixedWidth, _WIDTH)

    def paintEvent(self, event: QPaintEvent) -> None:
        """The arrow points to where the column's edge will go."""
        middle = QPointF(self.width() / 2, self.height() / 2)
        reach = px(2) * (-1 if self.isChecked() == self._on_the_left else 1)
        corners = [QPointF(-reach, -px(6)), QPointF(reach, 0), QPointF(-reach, px(6))]
        lit = self.underMouse() or self.hasFocus()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if lit:
                painter.fillRect(self.rect(), colour("muted", 0.2))
            painter.setPen(QPen(colour("ink" if lit else "muted"), px(2)))
            painter.drawPolyline([middle + corner for corner in corners])
