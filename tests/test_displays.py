"""A Wayland that is gone must not abort the lab."""

import socket
import sys

import pytest
from mllab.ui import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it is about Linux")


@pytest.fixture
def compositor(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "w")
    monkeypatch.delenv("QT_QPA_PLATFORM")
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setattr(system_libraries, "missing_libraries", lambda x11: {})
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "w"))
        listener.listen()
        yield listener


def test_a_running_wayland_needs_no_x11(compositor):
    assert (system_libraries.qt_platform(), system_libraries.why_no_window()) == ("wayland", "")


def test_a_wayland_that_has_ended_gives_way_to_x11_or_is_named(compositor, monkeypatch):
    compositor.close()
    assert system_libraries.qt_platform() == "xcb"
    assert "no display" in system_libraries.why_no_window()
    monkeypatch.setenv("QT_QPA_PLATFORM", "wayland")
    assert "asks for Wayland" in system_libraries.why_no_window()
