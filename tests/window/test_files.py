import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox
from support import generated, open_experiment

from mllab.base.locations import RESOURCES
from mllab.scene.messages import CLASS_SHADES


def regions(user):
    return set(np.unique((user.canvas.backdrop.shown.shades - 1) // CLASS_SHADES))


def write_table(path, X, labels, header="width,height,kind"):
    path.write_text(
        "\n".join([header, *(f"{a!r},{b!r},{label}" for (a, b), label in zip(X.tolist(), labels, strict=True))])
    )
    return path


def test_penguins_get_three_regions_in_their_own_units(user):
    source = user.lab.source_section
    user.command("Open")
    user.name_file(RESOURCES / "data" / "penguins.csv")
    user.click(user.dialog.confirm)
    assert regions(user) == {0, 1, 2}
    balanced, *entries = (entry.text for entry in user.lab.scoreboard.legend.entries)
    assert balanced.startswith("balanced error")
    assert entries[:3] == ["Adelie", "Chinstrap", "Gentoo"]
    assert "Left out 2 of 344 rows" in source.table.notes.text()
    user.choose_method("knn")
    user.pick(source.table.axes[1], "body_mass_g")
    assert (user.canvas.y_axis.title, user.experiment.preparation.scale) == ("body_mass_g", "standard")
    assert user.canvas.y_axis.range[0] < 2700 < 6300 < user.canvas.y_axis.range[1]
    placed = user.experiment.points.places[user.experiment.usable]
    assert (np.ptp(placed, axis=0) > 0.85 * user.canvas.visible.size).all()
    assert "axes stretched to fit" in [entry.text for entry in user.lab.scoreboard.legend.entries]
    assert user.picture.test_error < 0.12
    user.pick(source.prepare.form.controls["scale"], "none")
    assert user.picture.test_error > 0.2
    user.pick(source.table.axes[0], "body_mass_g")
    assert user.experiment.points.feature_names == ("body_mass_g", "bill_length_mm")
    user.pick(source.table.target, "sex")
    assert user.experiment.points.classes == ("female", "male")


@pytest.mark.parametrize(("scale", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
def test_extreme_scales_are_drawn_and_edited(user, tmp_path, scale, offset):
    X, y = generated("separable")
    user.drop(write_table(tmp_path / "far.csv", X * scale + offset, y))
    assert user.picture.train_error == 0
    left, right = (user.colour_at(np.array([x, 0.4 * x]) * scale + offset) for x in (-2.2, 2.2))
    assert left[2] > left[0]
    assert right[0] > right[2]
    axis = user.canvas.x_axis
    ((spacing, values),) = axis.tickValues(*axis.range, 600)
    assert np.allclose(
        [float(text.replace("−", "-")) for text in axis.tickStrings(values, 1, spacing)], values, 0, spacing / 100
    )
    user.stroke(user.experiment.points.X[0], np.full(2, offset))
    assert np.allclose((user.experiment.points.X[0] - offset) / scale, 0, atol=1e-4)
    user.pick(user.lab.source_section.prepare.form.controls["scale"], "none")
    assert "Standardise" in user.canvas.notice.text()


def test_users_text_stays_text(user, tmp_path):
    X, y = generated("blobs")
    user.drop(write_table(tmp_path / "marked.csv", X, np.array(["<b>x</b>", "=1+1"])[y], "<h1>a,b&c,kind"))
    panel = user.choose_panel("Steps")
    user.click(panel.view.copy)
    assert "\t'=1+1" in QApplication.clipboard().text()
    user.choose_method("rules")
    user.choose_panel("Rules")
    assert "<h1>a" in "".join(row[2] for row in panel.listing_view.listing.rows)
    assert all(
        label.textFormat() == Qt.TextFormat.PlainText for label in user.window.findChildren(QLabel) if label.isVisible()
    )
    assert "&lt;b&gt;x" in user.lab.draw_section.class_buttons[0].toolTip()


def test_a_table_without_labels_opens_for_regression(user, tmp_path):
    x, y = generated("sine")
    (tmp_path / "curve.txt").write_text("\n".join(f"{a} {b}" for a, b in zip(x[:, 0], y, strict=True)))
    user.drop(tmp_path / "curve.txt")
    assert user.window.tasks["regress"].isChecked()
    assert np.array_equal(user.experiment.points.y, y)


def test_a_bad_file_gives_a_message_and_loses_nothing(user, tmp_path):
    before = user.experiment
    (tmp_path / "a.csv").write_text("x,y,c\n1,2,a\n3,inf,b\n4,5,a\n")
    user.drop(tmp_path / "a.csv", confirm=False)
    assert "Line 3" in user.dialog.problem.text()
    assert not user.dialog.confirm.isEnabled()
    user.click(user.dialog.cancel)
    for name, text, words in (("b.mllab", "{", "damaged"), ("c.py", "raise SystemExit", "never runs")):
        (tmp_path / name).write_text(text)
        user.drop(tmp_path / name)
        assert user.window.message.isVisible()
        assert words in user.window.message.text()
    assert user.experiment is before
    assert QApplication.activeModalWidget() is None


def test_save_and_open_restore_the_step_and_undo_returns_to_the_earlier_file(user, tmp_path):
    user.choose_tool("spray")
    user.stroke((2, 2))
    user.slide(user.lab.timeline.slider, 0.25)
    user.command("Save")
    user.name_file(tmp_path / "first")
    first, sentence = user.experiment, user.picture.sentence
    assert not user.window.isWindowModified()
    user.choose_method("tree")
    user.command("Save as")
    user.name_file(tmp_path / "second.mllab")
    user.drop(tmp_path / "first.mllab")
    assert (user.experiment, user.picture.sentence) == (first, sentence)
    user.command("Undo")
    user.stroke((-2, -2))
    user.command("Save")
    assert open_experiment(tmp_path / "first.mllab") == first
    assert open_experiment(tmp_path / "second.mllab") == user.experiment


def test_closing_asks_before_a_drawing_is_lost(user, tmp_path):
    user.choose_tool("point")
    user.stroke((2, 2))
    user.window.close()
    QApplication.activeModalWidget().button(QMessageBox.StandardButton.Cancel).click()
    assert user.window.isVisible()
    user.window.close()
    QApplication.activeModalWidget().button(QMessageBox.StandardButton.Save).click()
    user.name_file(tmp_path / "kept.mllab")
    assert not user.window.isVisible()
    assert len(open_experiment(tmp_path / "kept.mllab").points) == 301


def test_a_drawing_left_under_the_other_task_is_neither_overwritten_nor_lost(user, tmp_path):
    user.window.files.save_to(tmp_path / "classes.mllab")
    user.choose_tool("point")
    user.stroke((2, 2))
    drawing = user.experiment
    user.click(user.window.tasks["regress"])
    assert user.window.document.state.home.path is None
    user.window.close()
    assert user.experiment == drawing
    QApplication.activeModalWidget().button(QMessageBox.StandardButton.Discard).click()
    assert not user.window.isVisible()
    assert len(open_experiment(tmp_path / "classes.mllab").points) == 300


def test_a_table_keeps_a_file_and_its_edits_for_each_task(user, tmp_path):
    user.drop(write_table(tmp_path / "table.csv", *generated("blobs")))
    user.window.files.save_to(tmp_path / "classes.mllab")
    user.choose_tool("point")
    user.stroke((2, 2))
    edited = user.experiment
    user.click(user.window.tasks["regress"])
    assert user.experiment.method.task == "regress"
    assert user.window.document.state.home.path is None
    user.click(user.window.tasks["classify"])
    assert user.experiment == edited
    assert user.window.document.state.home.path == tmp_path / "classes.mllab"


def test_a_table_does_not_displace_a_drawing_left_under_the_other_task(user, tmp_path):
    user.click(user.window.tasks["regress"])
    user.choose_tool("point")
    user.stroke((0.5, 0.5))
    drawing = user.experiment
    user.click(user.window.tasks["classify"])
    user.drop(write_table(tmp_path / "table.csv", *generated("blobs")))
    assert user.experiment.method.task == "classify"
    user.click(user.window.tasks["regress"])
    assert user.experiment == drawing


def test_a_table_of_labels_opens_for_classification_from_either_task(user, tmp_path):
    (tmp_path / "exam.csv").write_text(
        "hours,passed\n" + "\n".join(f"{h / 3},{'yes' if h > 9 else 'no'}" for h in range(20))
    )
    user.click(user.window.tasks["regress"])
    user.drop(tmp_path / "exam.csv")
    assert user.experiment.points.classes == ("no", "yes")
    assert user.picture.train_error == 0
