import pytest
from mllab.ui.document.worker_client import WorkerClient
from mllab.ui.shell.window import MainWindow
from PySide6.QtCore import QCoreApplication, QEvent
from user import User


class SharedWorker(WorkerClient):
    """Outlives a test's window, which spares each test a second of starting Python and Numba."""

    lent = False

    def stop(self):
        if not self.lent:
            super().stop()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown():
    """Delete the windows that pytest-qt has just closed, or each change of the style sheet would restyle them too."""
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture(scope="session")
def shared_worker(themed):
    worker = SharedWorker()
    yield worker
    worker.stop()


@pytest.fixture
def user(shared_worker, qtbot, capfd):
    def close(window):
        shared_worker.lent = shared_worker.completed == shared_worker.asked
        window.close_without_asking()
        shared_worker.lent = False
        shared_worker.completed = shared_worker.asked

    window = MainWindow(worker=shared_worker)
    window.resize(1280, 720)
    window.show()
    qtbot.addWidget(window, before_close_func=close)
    user = User(window, qtbot)
    user.wait()
    yield user
    assert "Traceback" not in capfd.readouterr().err
