import pytest
from mllab.ui.window import MainWindow
from user import User


@pytest.fixture
def user(themed, qtbot, capfd):
    window = MainWindow()
    window.resize(1280, 720)
    window.show()
    qtbot.addWidget(window, before_close_func=MainWindow.close_without_asking)
    user = User(window, qtbot)
    user.wait()
    yield user
    assert "Traceback" not in capfd.readouterr().err
