"""A challenge that reads a study follows the study's own slider."""

from PySide6.QtWidgets import QSlider

from mllab.lessons.lesson import Challenge, Lesson, Scene


def test_a_studys_slider_solves_a_challenge(user):
    setup = {"method": "knn", "generator": "moons", "size": 20, "mode": "Study", "study": "Lagrangian"}
    challenge = Challenge(ask="Raise the bound.", goal=("said('bound is #', 'Dual function') > 0.9",))
    controller = user.window.lesson_controller
    controller.begin(Lesson(title="Prices", scenes=(Scene(title="Slide", setup=setup, challenge=challenge),)))
    user.qtbot.waitUntil(lambda: "too low" in controller.verdict.words, timeout=30_000)
    user.wait()
    (slider,) = (each for each in user.lab.strip.findChildren(QSlider) if each.isVisible())
    user.slide(slider, 0.125, 0.5)
    user.qtbot.waitUntil(lambda: controller.verdict.solved, timeout=30_000)
    assert "bound is 1" in controller.verdict.words
