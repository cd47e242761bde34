"""Start the window. The worker is started first, so that the two load side by side."""

import gc
import signal
from typing import TYPE_CHECKING

from mllab.base.uncollected import uncollected

from ..document.worker_client import WorkerClient
from .application import Application

if TYPE_CHECKING:
    from mllab.files.workspace import Workspace
    from mllab.lessons.lesson import Lesson

    from .window import MainWindow


@uncollected()
def open_window(opened: "Workspace | None" = None) -> "tuple[Application, MainWindow]":
    app = Application()
    worker = WorkerClient()
    worker.start()

    from mllab.files.workspace import Workspace
    from mllab.worker.first_card import FirstCard

    from ..document.examples import example

    opened = opened or Workspace(example())
    worker.ask(FirstCard(opened.experiment.bare))

    from ..style.theme import apply_theme
    from .window import MainWindow

    apply_theme(app)
    window = MainWindow(opened, worker, hurry=True)
    window.appearance.show_as_left()
    # What has been loaded stays, so the collector need not pause a drag to look through it.
    gc.freeze()
    return app, window


def run(opened: "Workspace | None", lesson: "Lesson | None" = None) -> int:
    # Qt's event loop would swallow Ctrl+C.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app, window = open_window(opened)
    window.recovery.offer()
    if lesson:
        window.lesson_controller.begin(lesson)
    app.open_files_with(window.files.open)
    return app.exec()
