"""An export's size, type, title, line of settings and greyscale, and the hints that it leaves out."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from hints import instructions_among, words_of
from mllab.ui.canvas.legend import figure_entries
from mllab.ui.cli import main
from mllab.ui.export.job import Export
from mllab.ui.export.pictures import drawing
from mllab.ui.export.slide import Slide
from mllab.ui.export.style import Style
from mllab.ui.panels.titled_view import TitledView
from mllab.ui.plot.hatching import hatched_regions
from mllab.ui.plot.strokes import pen_for
from mllab.ui.style.look import look
from mllab.ui.style.theme import colour
from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider

from mllab.figures.figure import Figure, Listing
from mllab.figures.marks import Bounds, Line, xy
from mllab.files.experiment_file import save_workspace
from mllab.files.figures import study_result_of
from mllab.lessons.changes import changed
from mllab.scene.data_views import DATA_FIGURES, data_figure
from mllab.scene.messages import CLASS_SHADES
from mllab.scene.studies.service import STUDIES

pytestmark = pytest.mark.usefixtures("themed")


def workspace(**changes):
    data = {} if "X" in changes else {"generator": "moons", "size": 30}
    return changed(None, {"method": "knn", **data, **changes})


def rendered(folder, name, *options, **changes):
    save_workspace(workspace(**changes), folder / "a.mllab")
    assert main(["render", str(folder / "a.mllab"), "-o", str(folder / name), *options]) == 0
    return folder / name


def text_in(svg):
    return " ".join(each.text.strip() for each in ElementTree.fromstring(svg).findall(".//{*}text"))


def composed(qtbot, subject="lab", style=Style(), **changes):  # noqa: B008
    slide = Slide(workspace(**changes), subject, None, style)
    qtbot.addWidget(slide)
    slide.compose(None, exact=False)
    return slide


@pytest.mark.parametrize(("size", "pixels"), [("4:3", (1920, 1440)), ("800x500px", (800, 500)), ("3x2in", (900, 600))])
def test_a_png_has_the_size_that_was_asked_for(tmp_path, size, pixels):
    assert Image.open(rendered(tmp_path, "a.png", "--size", size, "--view", "canvas")).size == pixels


def test_a_columns_pdf_is_as_wide_as_a_column_and_as_high_as_its_views_need(tmp_path):
    pdf = rendered(tmp_path, "a.pdf", "--size", "column", layout="beside").read_bytes()
    width, height = map(float, re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", pdf).groups())
    assert width == pytest.approx(8.5 / 2.54 * 72, abs=1)
    assert height > 1.3 * width


def test_captions_have_the_type_size_in_points(tmp_path):
    options = "--size", "page", "--type-size", "12", "--view", "Margins"
    svg = ElementTree.parse(rendered(tmp_path, "a.svg", *options))
    (group,) = (each for each in svg.findall(".//{*}g[{*}text]") if "Below 0" in "".join(each.itertext()))
    magnification = float(group.get("transform").removeprefix("matrix(").split(",")[0])
    assert float(group.find("{*}text").get("font-size")) * magnification * 72 / 96 == pytest.approx(12, abs=0.1)


def test_the_title_and_the_settings_are_text(tmp_path):
    title = "<b>Moons</b> & $x$"
    options = "--title", title, "--settings", "--view", "canvas"
    text = text_in(rendered(tmp_path, "a.svg", *options, k=7, seed=3, held_out=0).read_bytes())
    for words in (title, "k = 7", "Data: moons (size = 30", "30 training, 0 test, seed 3"):
        assert words in text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--size", "big"], "'big' is not a size"),
        (["--size", "1x90cm"], "Each side must be from 2.65 to"),
        (["--type-size", "nan"], "from 5 to 36 points"),
        (["--slides"], "are for a lesson"),
        (["--grey", "-o", "a.csv"], "is no picture"),
    ],
)
def test_a_bad_choice_is_explained(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["render", "a.mllab", "-o", "a.png", *options]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize("name", STUDIES)
def test_no_study_gives_an_instruction_outside_its_hints(name):
    study = STUDIES[name]
    special = {
        "Double descent": {"method": "linear", "task": "regress", "generator": "sine"},
        "Sampling distribution": {"method": "linear", "task": "regress", "generator": "sine"},
        "VC bound": {"method": "perceptron"},
        "Lagrangian": {"method": "svm"},
        "Find the best model": {"choices": {"budget": "2"}, "size": 20},
        "A/B test": {"size": 80},
        "Shattering": {"X": [[0, 0], [1, 0], [0, 1]], "y": ["a", "b", "a"], "k": 1},
        "No free lunch": {"size": 10},
    }
    setting = special.get(name, {})
    mode = {"mode": "Compare" if study.compares else "Study", "study": name}
    result = study_result_of(workspace(**mode, **setting, compared=[{"k": 1}, {"k": 3}] if study.compares else []))
    words = [each for figure in result.figures for each in words_of(figure.content)]
    assert words
    assert instructions_among([*words, result.moment.sentence if result.moment else ""]) == []


@pytest.mark.parametrize("title", DATA_FIGURES)
def test_no_view_of_the_data_gives_an_instruction_outside_its_hint(title):
    assert instructions_among(words_of(data_figure(title, workspace().experiment.points, 700, 400))) == []


def test_the_window_shows_the_hint_that_an_export_leaves_out(qtbot):
    slide = composed(qtbot, "ROC")
    (exported,) = slide.findChildren(TitledView)
    in_window = TitledView(exported._document, slide._settings)
    qtbot.addWidget(in_window)
    in_window.show_content(exported.figure_view.figure)
    assert exported.caption.text() == "AUC of class B"
    assert "AUC of class B. Drag the threshold" in in_window.caption.toolTip()


@pytest.mark.parametrize(
    "changes",
    [{"mode": "Compare", "compared": [{"k": 1}, {"k": 3}]}, {"method": "svm", "panels": ["Lift", "Code", "Loss"]}],
)
def test_an_export_has_no_tab_button_slider_or_scroll_bar(qtbot, changes):
    slide = composed(qtbot, **changes)
    controls = [*slide.findChildren(QAbstractButton), *slide.findChildren(QAbstractSlider)]
    assert [each for each in controls if each.isVisible()] == []


def test_a_long_table_ends_with_a_whole_row_and_says_so(qtbot):
    (view,) = (slide := composed(qtbot, "ROC")).findChildren(TitledView)
    view.show_content(Listing(["n"], [[str(n)] for n in range(200)]))
    view.leave_out_cut_rows()
    assert slide.isVisible()
    assert view.overflow().height() == 0
    assert view.caption.text() == f"{len(view.listing_view.listing.rows)} of the 200 rows are shown."


def test_a_hidden_model_is_hidden_in_the_panels_too():
    hidden = workspace(model=False, panels=["ROC", "Margins", "Confusion"])
    assert "AUC" not in text_in(Export(hidden, "lab", ".svg").run(lambda share: None))


def test_a_grey_picture_has_no_colour_and_says_what_became_of_red(tmp_path):
    svg = rendered(tmp_path, "a.svg", "--grey", "--size", "page", "--view", "canvas", truth=True).read_text()
    assert all(each[:2] == each[2:4] == each[4:] for each in re.findall(r'(?:fill|stroke)="#(\w{6})"', svg))
    assert "In place of colour: red" in text_in(svg)
    assert not look.grey


def test_in_grey_six_classes_differ_in_lightness_and_hatching_and_curves_in_dashes():
    inks = "ink", "second", "accent", "third", "fourth", "fifth", "truth"
    lines = [Line(xy([0, 1], place), ink) for place, ink in enumerate(inks)]
    figure = Figure(lines, Bounds(0, 1, 0, 7), legend=[(ink, ink) for ink in inks])
    with drawing(Style(grey=True)):
        levels = sorted(colour(number).red() for number in range(6))
        maps = [hatched_regions(np.full((2, 2), 1 + CLASS_SHADES * k), QRectF(0, 0, 30, 30)) for k in range(6)]
        dashes = {tuple(pen_for(line).dashPattern()) for line in [*lines, replace(lines[0], dashed=True)]}
        entries = figure_entries(figure)
    rulings = [np.frombuffer(each.constBits(), np.uint32) for each in maps]
    assert np.diff(levels).min() >= 24
    assert len({(each != each.max()).tobytes() for each in rulings}) == 6
    assert len(dashes) == len(inks) + 1
    assert [entry.samples for entry in entries] == [(line,) for line in lines]
