from PySide6.QtWidgets import QApplication

from mllab.files import experiment_file


def test_a_save_beyond_the_limit_is_refused_before_a_name_is_asked_for(user, monkeypatch):
    monkeypatch.setattr(experiment_file, "_MOST_BYTES", 1000)
    said = []
    user.window.files.said.connect(lambda message, is_fault: said.append(message))
    user.command("Save")
    assert QApplication.activeModalWidget() is None
    assert "limit of 200 MB" in said[-1]
