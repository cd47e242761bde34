import csv
import os
import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from mllab.ui.cli import main
from mllab.ui.document.examples import example
from mllab.ui.export.pictures import in_one_palette
from PIL import Image
from support import finished, generated, open_experiment, save_experiment, served

import mllab
from mllab.data.extras import Extras
from mllab.data.preparation import Preparation
from mllab.evaluation.experiment import experiment_on
from mllab.evaluation.threshold import Threshold
from mllab.files.script import python_script
from mllab.model.method import Change
from mllab.scene.messages import Panels

NASTY = ["<b>x</b>", "=1+1", '"); import os']


@pytest.fixture
def nasty(tmp_path):
    X, y = generated("mixture", 90)
    rows = [[a, b, NASTY[k], NASTY[row % 2]] for row, ((a, b), k) in enumerate(zip(X.tolist(), y, strict=True))]
    rows[3][0] = ""
    with (path := tmp_path / "it's.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["<i>a", "@b", "class", "'''\\"], *rows])
    return path


@pytest.fixture
def render(themed, tmp_path):
    def render(file, name, *options):
        assert main(["render", str(file), "-o", str(tmp_path / name), *options]) == 0
        return tmp_path / name

    return render


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def errors_of(experiment):
    run = finished(experiment)
    result = run.assess(run.timeline.at(experiment.step), experiment.threshold)
    return result.train_error, result.test_error


def result_of(script):
    names = {}
    exec(script, names)
    assert set(names) == {"__builtins__", "mllab", "data", "method", "result"}
    return names["result"]


def test_render_needs_no_display(nasty, tmp_path):
    command = [
        sys.executable,
        "-P",
        "-c",
        "from mllab.ui.cli import main; raise SystemExit(main())",
        "render",
        nasty,
        "-o",
        "a.png",
    ]
    screenless = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    done = subprocess.run(command, cwd=tmp_path, env=screenless | {"QT_QPA_PLATFORM": "xcb"}, capture_output=True)
    assert done.returncode == 0, done.stderr
    pixels = np.array(Image.open(tmp_path / "a.png").convert("RGB"))
    assert pixels.shape == (1440, 2560, 3)
    for class_colour in ((0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00), (0x00, 0x9E, 0x73)):
        assert (pixels == class_colour).all(axis=2).sum() > 2000


def test_users_text_stays_text_in_svg_csv_and_scripts(nasty, render):
    svg = ElementTree.parse(render(nasty, "a.svg", "--method", "rules"))
    assert {*NASTY, "<i>a", "@b"} <= {each.text.strip() for each in svg.findall(".//{*}text")}
    assert not svg.findall(".//{*}b")
    for view in ("points", "predictions", "confusion"):
        text = render(nasty, "a.csv", "--view", view).read_text("utf-8-sig")
        cells = {cell for row in csv.reader(text.splitlines()) for cell in row}
        assert {"<b>x</b>", "'=1+1", '"); import os'} <= cells
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    script = render(nasty, "a.py", "--features", "1", "2", "4").read_text("utf-8")
    assert "mllab.load(" in script
    assert set(result_of(script).predictions) == {*NASTY, None}


def test_pdf_and_gif(render, tmp_path):
    save_experiment(example().with_method(mllab.method("adaboost", rounds=3)), saved := tmp_path / "a.mllab")
    pdf = render(saved, "a.pdf", "--view", "canvas").read_bytes()
    assert re.search(rb"/MediaBox \[0 0 720\S* 405\S*\]", pdf)
    assert b"/Font" in pdf
    with Image.open(render(saved, "a.gif", "--view", "canvas")) as animation:
        assert (animation.n_frames, animation.size) == (4, (960, 540))
        assert animation.convert("RGB").getpixel((2, 2)) == (255, 255, 255)


@pytest.mark.parametrize("pale", [(247, 251, 252), (252, 252, 252), (249, 249, 255), (240, 245, 250)])
def test_a_gifs_paper_stays_white_beside_a_pale_colour(pale):
    frame = Image.new("RGB", (20, 20), "white")
    frame.paste(pale, (10, 0, 20, 20))
    (reduced,) = in_one_palette([frame])
    assert reduced.convert("RGB").getpixel((2, 2)) == (255, 255, 255)
    assert reduced.convert("RGB").getpixel((15, 2)) == pytest.approx(pale, abs=8)


def test_predictions_and_panels_hold_the_exact_numbers(render, tmp_path):
    # More objects than a panel draws bars for.
    experiment = example().generated(replace(example().recipe, size=700))
    save_experiment(experiment, saved := tmp_path / "a.mllab")
    run = finished(experiment)
    scores = run.timeline.at(40).scores(experiment.points.X)
    margins = (scores[:, 1] - scores[:, 0]) * (2 * experiment.points.y - 1)
    rows = rows_of(render(saved, "a.csv", "--step", "40"))
    assert [float(row["margin"]) for row in rows] == margins.tolist()
    assert [row["prediction"] == row["y"] for row in rows] == (margins > 0).tolist()
    assert [row["part"] == "test" for row in rows] == experiment.testing.tolist()
    bars = rows_of(render(saved, "b.csv", "--step", "40", "--view", "Margins"))
    assert [float(row["margin"]) for row in bars] == sorted(margins)
    path = rows_of(render(saved, "c.csv", "--view", "weight space"))
    assert [float(value) for value in path[-1].values()] == [600, *run.timeline.last.weights]


def test_every_panel_and_a_study_give_a_table(render, tmp_path):
    save_experiment(experiment := example().with_method(mllab.method("tree")), saved := tmp_path / "a.mllab")
    for title in served(experiment)[Panels].offered:
        assert len(rows_of(render(saved, "a.csv", "--view", title))) > 1, title
    rows = rows_of(render(saved, "a.csv", "--study", "validation", "--view", "error of each fold"))
    assert [row["fold"] for row in rows] == list("12345")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "a.jpg"], "can be written as"),
        (["-o", "a.png", "--view", "nothing"], "The panels are"),
        (["-o", "a.gif", "--method", "knn"], "no timeline"),
        (["-o", "missing/a.csv"], "Could not save"),
        (["-o", "it's.csv"], "is a file that is read"),
        (["-o", "a.png", "--method", "knn", "--set", "k=500"], "Lower k"),
    ],
)
def test_a_bad_request_gets_a_sentence_and_writes_nothing(themed, nasty, words, message, capsys, monkeypatch):
    monkeypatch.chdir(nasty.parent)
    before = nasty.read_bytes()
    assert main(["render", nasty.name, *words]) == 2
    assert message in capsys.readouterr().err
    assert (list(nasty.parent.iterdir()), nasty.read_bytes()) == ([nasty], before)


def test_a_script_gives_the_windows_numbers(nasty):
    plain = example()
    method = replace(plain.method, start=(0.5, 1, -1), changes=(Change(5, "rate", 0.5),))
    drawn = plain.points.with_new_class().added(np.array([[0.1, 3], [0.2, 3]]), 2).relabelled(np.arange(302) < 5, -1)
    table = experiment_on(mllab.load(nasty, [1, 2, 4], keep_gaps=True), mllab.method("mlp", epochs=5), seed=2)
    for experiment, most_lines in (
        (plain, 16),
        (example("regress"), 18),
        (replace(plain, method=method, step=9, seed=3, threshold=Threshold(1, 0.7), extras=Extras(copies=1)), 30),
        (plain.with_points(drawn), 200),
        (replace(table, preparation=Preparation(scale="rank", gaps="median", one_hot=False)), 200),
    ):
        script = python_script(experiment)
        result = result_of(script)
        assert (result.train_error, result.test_error) == errors_of(experiment)
        assert script.count("\n") <= most_lines


def test_reading_options_and_steps_on_the_command_line(tmp_path, capsys):
    rows = [f"{k};{k % 7 + 1},250;{'ab'[k % 7 > 3]}" for k in range(40)]
    (tmp_path / "a.txt").write_bytes("\n".join(["Größe;Maß;Art", "9;9;9", *rows]).encode("cp850"))
    words = [
        "fit",
        str(tmp_path / "a.txt"),
        "--method",
        "knn",
        "--features",
        "Maß",
        "--save",
        str(tmp_path / "a.mllab"),
    ]
    reading = ["--encoding", "cp850", "--separator", "semicolon", "--header-row", "1", "--first-row", "3"]
    assert main([*words, *reading]) == 2
    assert "ambiguous" in capsys.readouterr().err
    assert main([*words, *reading, "--decimal", "comma", "--scale", "rank", "--prepare", "bins=3"]) == 0
    assert "rank of Maß" in capsys.readouterr().out
    saved = open_experiment(tmp_path / "a.mllab")
    assert saved.points.X[:, 0].tolist() == [k % 7 + 1.25 for k in range(40)]
    assert saved.preparation == Preparation(scale="rank", bins=3)
