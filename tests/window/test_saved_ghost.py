"""A ghost is saved with the experiment, and is exported as it is on the screen."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from mllab.ui.cli import main
from mllab.ui.export.job import Export
from mllab.ui.lab.arranging import workspace_of
from support import experiment_of, generated

import mllab
from mllab.base.errors import InputError
from mllab.files.experiment_file import open_workspace, save_workspace, workspace_bytes, workspace_from
from mllab.files.workspace import Arrangement, Workspace

GHOST = (((0.0, 0.0), (1.0, 1.0)),)


def boosting(rounds):
    return experiment_of(mllab.method("adaboost", rounds=rounds), *generated("moons"))


def exported(workspace, title, suffix):
    return Export(workspace, title, suffix).run(lambda share: None).decode()


def test_a_ghost_comes_back_from_a_file_and_is_exported_as_shown(user, tmp_path):
    user.choose_method("adaboost")
    view = user.choose_panel("Members").view
    user.lab.toggle_ghost()
    user.type(user.controls["rounds"], 7)
    user.click(view.turn_back)
    save_workspace(workspace_of(user.lab), tmp_path / "two.mllab")
    user.click(view.turn_back)
    user.lab.toggle_ghost()
    assert workspace_of(user.lab).arrangement.pinned is None
    user.type(user.controls["rounds"], 5)
    user.lab.toggle_ghost()
    user.window.files.take(open_workspace(tmp_path / "two.mllab"))
    user.wait()
    assert view.caption.text().startswith("Pinned: rounds 50. 50 members")
    workspace = workspace_of(user.lab)
    assert "Pinned: rounds 50" in exported(workspace, "Members", ".svg")
    assert "pinned: rounds 50" in exported(workspace, "Margin distribution", ".svg")
    rows = csv.DictReader(io.StringIO(exported(workspace, "Members", ".csv")), delimiter="\t")
    assert [row["model"] for row in rows] == ["pinned"] * 50


def test_a_file_repeats_the_points_only_if_they_changed():
    present = boosting(9)
    present = replace(present, points=replace(present.points, spare={"age": np.arange(len(present.points)) / 2}))
    moved = replace(present, points=present.points.moved(0, np.array([3.0, 3.0])))
    earlier = replace(present, method=boosting(3).method, step=2)
    for pinned, keys in ((present, []), (earlier, ["method", "step"]), (moved, ["points"])):
        content = workspace_bytes(Workspace(present, arrangement=Arrangement(ghost=GHOST, pinned=pinned.bare)))
        assert list(json.loads(content)["arrangement"]["pinned"]) == keys
        opened = workspace_from(content, "file")
        assert (opened.experiment, opened.arrangement.pinned) == (present, pinned.bare)


def test_earlier_points_of_a_table_with_a_spare_column_of_text_open_again():
    plain = boosting(3)
    islands = np.arange(len(plain.points)) % 2.0
    earlier = replace(plain, points=replace(plain.points, spare={"island": islands}, levels={"island": ("a", "b")}))
    present = replace(earlier, points=earlier.points.moved(0, np.array([3.0, 3.0])))
    content = workspace_bytes(Workspace(present, arrangement=Arrangement(ghost=GHOST, pinned=earlier.bare)))
    opened = workspace_from(content, "file")
    assert (opened.experiment, opened.arrangement.pinned) == (present, plain)


def test_a_damaged_ghost_is_refused_by_name():
    keys = json.loads(workspace_bytes(Workspace(boosting(9), arrangement=Arrangement(ghost=GHOST))))
    keys["arrangement"]["pinned"] = {"method": 5}
    with pytest.raises(InputError, match=r"two\.mllab is damaged"):
        workspace_from(json.dumps(keys).encode(), "two.mllab")


def test_a_model_without_a_boundary_on_view_is_pinned_too(user):
    user.choose_method("knn")
    user.type(user.controls["k"], 3)
    user.lab.pane.restore(user.window.document.view.window.zoomed(0.001))
    user.wait()
    user.lab.toggle_ghost()
    user.type(user.controls["k"], 9)
    assert not any(user.window.document.view.ghost)
    assert user.choose_panel("ROC").figure_view.figure.legend[-1][0] == "pinned: k 3"


def test_the_prepared_data_turns_back_in_the_data_mode(user):
    user.lab.toggle_ghost()
    user.choose_method("tree")
    user.command("Data")
    user.click(user.lab.data.tabs["Rows"])
    view = user.lab.data.view
    user.click(view.turn_back)
    assert view.caption.text().startswith("Pinned: ")


def test_the_command_line_draws_a_saved_ghost_and_no_hint_for_the_mouse(tmp_path):
    earlier = experiment_of(mllab.method("svm", gamma=0.5), *generated("moons"))
    arrangement = Arrangement(ghost=GHOST, pinned=earlier, turned_back=("Lift",))
    save_workspace(Workspace(earlier, arrangement=arrangement), tmp_path / "svm.mllab")
    picture = tmp_path / "lift.svg"
    assert main(["render", str(tmp_path / "svm.mllab"), "--set", "gamma=4", "--view", "lift", "-o", str(picture)]) == 0
    svg = picture.read_text(encoding="utf-8")
    assert "Pinned: gamma 0.5" in svg
    assert 'font-family="Inter, sans-serif"' in svg
    assert "drag to turn" not in svg
