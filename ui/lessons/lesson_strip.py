"""A low strip under the plots shows a lesson's scene, with the way to the next."""

from functools import partial

from PySide6.QtCore import QTimer, Signal

from ..document.document import Document
from ..style.look import px, styled
from ..widgets.basic import Paper, button, column, discard, label, row, scrolling, tip
from .board import Board
from .controller import LessonController
from .scene_page import ScenePage

_MARGIN = 3
_LOWEST = 96
# The strip takes up to these shares of the window's height. Larger type needs more room round the plots too.
_AT_A_DESK = 0.24
_IN_A_HALL = 0.21
# It takes this much under a board, or for a block that cannot be parted, such as a question with its options.
_AT_MOST = 0.4


class LessonStrip(Paper):
    method_wanted = Signal()

    def __init__(self, document: Document, controller: LessonController) -> None:
        super().__init__()
        self._document = document
        self._controller = controller
        self.page: ScenePage | None = None
        self.board = Board()
        """The window puts this over the lab."""
        self._count = label("", "muted")
        self._place = column()
        self.leave = button("", "Leave the lesson.", controller.end, picture="reset", style="quiet")
        self.back = button("", "The text or the scene before.", self._go_back, picture="back")
        self.restart = button("Restart", "Set this scene up again.", partial(controller.turn, 0), style="quiet")
        self.all_controls = button(
            "Method", "The method's card and all its controls.", self.method_wanted.emit, style="quiet"
        )
        self.next = button("Next", "The rest of this scene, or the next one (Page Down).", self._go_on, style="primary")
        self.scroller = scrolling(self._place, None)
        styled(self.next.setFixedWidth, 56)
        ways = row(self._count, None, self.leave), None, self.all_controls, self.restart, row(self.back, self.next)
        self._ways = column(*ways, spacing=2)
        row(self.scroller, self._ways, spacing=0, on=self, margins=(0, _MARGIN, 8, _MARGIN)).setStretch(0, 1)
        self._presenting = False
        self._height = 0
        # A page is often placed while the window is laid out, and Qt would then miss a new height.
        self._resizing = QTimer(self, singleShot=True, interval=0)
        self._resizing.timeout.connect(lambda: self.setFixedHeight(self._height or self.height()))
        styled(self._fit_page)
        controller.turned.connect(self._show_scene)
        self._show_scene()

    def read_on(self) -> bool:
        """Bring on what the scene has yet to show, and tell whether there was any."""
        for scroller in (self.board.scroller, self.scroller):
            bar = scroller.verticalScrollBar()
            if scroller.isVisible() and bar.maximum() - bar.value() > px(_MARGIN):
                bar.setValue(bar.value() + bar.pageStep() * 4 // 5)
                return True
        return self._turn_sheet(1)

    def _turn_sheet(self, by: int) -> bool:
        self.scroller.verticalScrollBar().setValue(0)
        return bool(self.page and self.page.turn(by))

    def fit_window(self, presenting: bool) -> None:
        self._presenting = presenting
        self._fit_page()

    def _fit_page(self) -> None:
        self._height = 0
        if self.page:
            share = _AT_MOST if self._controller.is_text_alone else _IN_A_HALL if self._presenting else _AT_A_DESK
            self.page.keep_under(self._height_at(share) - 2 * px(_MARGIN))

    def _height_at(self, share: float) -> int:
        return max(round(share * self.window().height()), px(_LOWEST))

    def _follow_page(self) -> None:
        """Within a scene the strip never shrinks, so that the plots do not jump under the hand."""
        page = self.page
        lesson = self._controller.lesson
        if not (page and lesson and page.isVisible()):
            return
        needed = max(page.tallest, self._ways.minimumSize().height()) + 2 * px(_MARGIN)
        self._height = min(max(needed, self._height, px(_LOWEST)), self._height_at(_AT_MOST))
        if self._height != self.maximumHeight():
            self._resizing.start()
        is_last = self._controller.place + 1 == len(lesson.scenes)
        onward = (
            "Finish" if is_last else "Skip" if self._controller.is_homework and self._controller.is_asking else "Next"
        )
        self.next.setText("More" if page.number + 1 < len(page.sheets) else onward)
        self.back.setEnabled(self._controller.place > 0 or page.number > 0)

    def _go_back(self) -> None:
        if not self._turn_sheet(-1):
            self._controller.turn(-1)

    def _go_on(self) -> None:
        if self._turn_sheet(1):
            return
        lesson = self._controller.lesson
        if lesson and self._controller.place + 1 < len(lesson.scenes):
            self._controller.turn(1)
        else:
            self._controller.finish()

    def _show_scene(self) -> None:
        controller = self._controller
        discard(self.page)
        self.page = None
        if controller.lesson and controller.scene:
            self.page = ScenePage(self._document, controller, controller.scene)
            self.page.placed.connect(self._follow_page)
            self._place.addWidget(self.page)
            self._fit_page()
            if controller.is_text_alone:
                self.board.show_scene(controller.scene, controller.staged.formulas, self.page.glossary)
            self.scroller.verticalScrollBar().setValue(0)
            self._count.setText(f"{controller.place + 1} of {len(controller.lesson.scenes)}")
            self._count.setToolTip(tip(controller.lesson.title))
