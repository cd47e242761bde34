"""The Export dialog shows what it would write. A worker draws that, and the newest wish is the next to be drawn."""

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ..document.jobs import Jobs
from ..style.look import px
from ..style.theme import code_font, colour
from ..widgets.basic import column
from ..widgets.lines import Lines
from .job import DrawPreview, Export, Preview, PrintLesson

_LULL_MILLISECONDS = 200
_FADED = 0.35
_INSET = 10


class _PreviewPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.image = QImage()
        self.text = ""
        self.is_stale = False

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.rect().adjusted(px(_INSET), px(_INSET), -px(_INSET), -px(_INSET))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour("backdrop"))  # type: ignore[arg-type]
            painter.setOpacity(_FADED if self.is_stale else 1)
            if self.image.isNull():
                painter.setFont(code_font(px(11)))
                painter.drawText(room, Qt.AlignmentFlag.AlignTop, self.text)
                return
            target = QRect(room.topLeft(), self.image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
            target.moveCenter(room.center())
            dots = target.size() * self.devicePixelRatioF()
            # A painter would drop thin lines in shrinking the picture so far.
            painter.drawImage(target, self.image.scaled(dots, mode=Qt.TransformationMode.SmoothTransformation))


class PreviewPane(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._wanted: Export | PrintLesson | None = None
        self._is_drawing = False
        self._lull = QTimer(self, singleShot=True, interval=_LULL_MILLISECONDS)
        self._lull.timeout.connect(self._ask)
        self.page = _PreviewPage()
        self.remark = Lines("caption", 2, 4)
        column(self.page, self.remark, on=self)

    def follow(self, export: Export | PrintLesson) -> None:
        self._wanted = export
        self._say("Drawing…", is_stale=True)
        self._lull.start()

    def refuse(self, reason: str) -> None:
        self._wanted = None
        self._say(reason, is_stale=True, is_fault=True)

    def stop(self) -> None:
        """The picture under way is of no more use. It gives way to the worker's next job."""
        self._wanted = None
        self._is_drawing = False

    def _ask(self) -> None:
        """A drawing is left to finish, since stopping it would cost the start of a new worker."""
        if (export := self._wanted) and not self._is_drawing:
            self._is_drawing = True
            self._jobs.do(
                DrawPreview(export), lambda drawn: self._hear(export, drawn), lambda why: self._hear(export, why)
            )

    def _hear(self, export: Export | PrintLesson, reply: Preview | str) -> None:
        self._is_drawing = False
        if export is not self._wanted:
            # The queue is busy with this reply, so the next job waits for the timer.
            if self._wanted:
                self._lull.start()
        elif isinstance(reply, str):
            self.refuse(reply)
        else:
            self.page.image = QImage.fromData(reply.png)
            self.page.text = reply.text
            self._say(reply.remark, is_stale=False)

    def _say(self, words: str, is_stale: bool, is_fault: bool = False) -> None:
        self.remark.setObjectName("problem" if is_fault else "caption")
        self.remark.style().polish(self.remark)
        self.remark.say(words)
        self.page.is_stale = is_stale
        self.page.update()
