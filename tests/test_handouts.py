"""A lesson as a handout and as slides."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from mllab.ui.cli import main
from mllab.ui.export.handout import Printing
from mllab.ui.export.pictures import blank_image
from mllab.ui.export.strips import height_of
from mllab.ui.export.style import Style
from PySide6.QtCore import QBuffer
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgGenerator

from mllab.lessons.lesson import Lesson, Question, Scene, lesson_from
from mllab.lessons.setting import without_answers

pytestmark = pytest.mark.usefixtures("themed")

FILE = """
version = 3
title = "Votes"
summary = "Zeal wins."
glossary = { quorum = "The least crowd.", veto = "A refusal." }

[[scenes]]
title = "Ask"
text = "A **quorum** has $k$ *voters*."
setup = { method = "knn", generator = "moons", size = 20, panels = ["ROC", "", ""] }
[scenes.question]
ask = "How many?"
options = ["Few", "Many"]
answer = 2
hide = true
explanation = "Nobody has a veto."
[scenes.challenge]
ask = "Outvote them."
goal = ["k > 8"]
hint = "Slide right."
solution = { k = 9 }

[[scenes]]
title = "Words alone"
text = "The end."
"""
LESSON = lesson_from(FILE, "votes")
GIVEAWAYS = "Answer: B", "veto", "Outvote", "Slide right", "k = 9", "AUC", "ROC", "Zeal", "%"


def printing(lesson, size="a4", answers=False):
    return Printing(lesson, Style(size), answers, lambda share: None)


def drawings(printed):
    for number, page in enumerate(printed.pages(), 1):
        buffer = QBuffer()
        svg = QSvgGenerator()
        svg.setOutputDevice(buffer)
        with QPainter(svg) as painter:
            printed.paint(page, number, painter)
        yield ElementTree.fromstring(buffer.data().data())


def texts(printed):
    pages = (" ".join(each.text or "" for each in page.findall(".//{*}text")) for page in drawings(printed))
    return [" ".join(page.split()) for page in pages]


def pages_in(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


def test_a_handout_gives_nothing_away_unless_it_has_the_answers():
    (without,) = texts(printing(LESSON))
    whole = " ".join(texts(printing(LESSON, answers=True)))
    assert [each for each in GIVEAWAYS if each in without] == []
    assert [each for each in GIVEAWAYS if each not in whole] == []
    assert without.index("How many?") < without.index("The end.") < without.index("The least crowd.")


def test_slides_have_a_page_before_and_after_the_reveal():
    title, before, after, words = texts(printing(LESSON, "16:9", answers=True))
    assert "Votes" in title
    assert ("How many?" in before, "AUC" in before, "Answer" in before) == (True, False, False)
    assert ("AUC" in after, "Answer: B" in after) == (True, True)
    assert "The end." in words


def test_a_reveal_leaves_a_ghost_or_plays_to_the_end():
    setup = {"generator": "moons", "size": 20, "layout": "canvas"}
    changes = Scene(title="k", setup=setup | {"method": "knn"}, question=Question(ask="?", then={"k": 1}))
    plays = Scene(title="t", setup=setup | {"method": "tree", "step": 0}, question=Question(ask="?", play=True))
    _, before, after, start, end = texts(printing(Lesson(title="L", scenes=(changes, plays)), "4:3", answers=True))
    assert ("pinned model" in before, "pinned model" in after) == (False, True)
    assert "Step 0 of" in start
    assert re.search(r"Step (\d+) of \1\.", end)


def test_formulas_are_vectors_and_emphasis_is_type():
    lesson = Lesson(title="L", scenes=(Scene(title="S", text="A **quorum** has $k$ *voters*: $$a+b$$"),))
    (page,) = drawings(printing(lesson))
    words = {each.text.strip(): each for each in page.findall(".//{*}text")}
    assert (words["quorum"].get("font-weight"), words["voters"].get("font-style")) == ("600", "italic")
    # Qt fills each glyph, and then outlines it.
    assert len(page.findall(".//{*}path")) == 2 * len("ka+b")


@pytest.mark.parametrize("size", ["letter", "4:3"])
def test_long_words_stay_whole_and_within_the_margins(size):
    numbered = [f"w{number}" for number in range(700)]
    wide = "+".join("x" * 45)
    question = Question(ask="Q" * 400, options=tuple(f"o{n} " * 30 for n in range(30)), answer=30, explanation="Done.")
    setup = {"method": "knn", "generator": "moons", "size": 20, "layout": "canvas"}
    scene = Scene(title="Long " * 200, text=f"{' '.join(numbered)} ${wide}$", setup=setup, question=question)
    printed = printing(Lesson(title="L", scenes=(scene,)), size, answers=True)
    pages = list(printed.pages())
    for page in pages:
        image = blank_image(printed.size)
        with QPainter(image) as painter:
            printed.paint(page, 1, painter)
        inked = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) != 0xFFFFFFFF
        assert not inked[:, image.width() - printed.margin + 2 :].any()
        assert height_of(page[: max(place for place, strip in enumerate(page) if strip.paint) + 1]) <= printed.height
    text = " ".join(texts(printed))
    assert re.findall(r"\bw\d+", text) == numbered
    assert all(f"o{n} " in text for n in range(30))
    assert "Done." in text


def test_a_homework_copy_has_only_the_pages_before_the_reveals():
    assert len(texts(printing(without_answers(LESSON), "16:9"))) == 3
    with pytest.raises(ValueError, match="homework copy has no answers"):
        printing(without_answers(LESSON), answers=True)


def test_a_scene_that_cannot_be_set_up_is_named():
    broken = replace(LESSON, scenes=(LESSON.scenes[1], Scene(title="S", setup={"method": "nothing"})))
    with pytest.raises(ValueError, match="Scene 2 cannot be set up"):
        list(printing(broken).pages())


def test_render_writes_a_handout_or_slides_of_a_lesson_in_format_1(tmp_path, capsys):
    file = tmp_path / "old.mllesson"
    file.write_text(re.sub(r"(?m)^(version|glossary|setup) = .*\n", "", FILE))
    pdf = tmp_path / "a.pdf"
    assert main(["render", str(file), "-o", str(pdf), "--size", "Letter"]) == 0
    assert (pages_in(pdf), b"/MediaBox [0 0 612" in pdf.read_bytes()) == (1, True)
    assert "without the answers" in capsys.readouterr().out
    assert main(["render", str(file), "-o", str(pdf), "--slides"]) == 0
    assert pages_in(pdf) == 4
    assert main(["render", str(file), "-o", str(pdf), "--slides", "--no-answers"]) == 0
    assert pages_in(pdf) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["-o", "a.png"], "must end in .pdf"), (["--size", "column"], "a4 or letter"), (["--step", "0"], "out --step")],
)
def test_a_bundled_lesson_refuses_what_is_not_for_lessons(tmp_path, monkeypatch, capsys, options, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["render", "knn-k", "-o", "a.pdf", *options]) == 2
    assert cause in capsys.readouterr().err
