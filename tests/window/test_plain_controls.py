"""A control says what is really set."""

import pytest

LESSON = """
title = "Widths"
[[scenes]]
title = "One"
setup = { generator = "moons", method = "parzen" }
controls = ["h"]
"""


def test_an_automatic_slider_in_a_lesson_shows_the_value_in_use(user, tmp_path):
    (tmp_path / "a.mllesson").write_text(LESSON)
    user.drop(tmp_path / "a.mllesson")
    row = user.window.lesson_strip.page.controls.form.controls["h"]
    assert row.auto.isChecked()
    assert float(row.box.text()) == pytest.approx(user.picture.automatic["h"])
    assert row.slider.value() == user.controls["h"].slider.value() > 0
    assert not row.slider.property("blank")
    user.click(row.auto)
    assert user.experiment.method.h == pytest.approx(float(row.box.text()))


def test_an_automatic_slider_is_blank_until_its_value_is_known(user):
    user.choose_method("parzen")
    user.lab.method_column.show_automatic({})
    row = user.controls["h"]
    assert (row.box.text(), row.slider.property("blank")) == ("", True)


def test_a_network_counts_its_layers_apart_from_its_neurons(user):
    user.choose_method("mlp")
    row = user.controls["hidden"]
    assert row.count.text() == "2 layers"
    user.click(row.fewer)
    row.boxes[0].setValue(3)
    assert (user.experiment.method.hidden, row.count.text()) == ((3,), "1 layer")
