"""The random user's deeds as a student, as the author of a lesson, and as a lecturer who sets and marks homework."""

from mllab.ui.lessons.browser import LessonBrowser
from mllab.ui.lessons.editor.fields import TakenBox, Words
from mllab.ui.lessons.homework_dialog import HomeworkDialog
from mllab.ui.lessons.marks_dialog import MarksDialog
from mllab.ui.lessons.name_dialog import NameDialog
from mllab.ui.lessons.summary import Summary
from mllab.ui.widgets.basic import Picker, Slider
from PySide6.QtWidgets import QCheckBox
from random_deeds import draw
from random_hands import need
from user import LEFT

# A slider solves these challenges more often than not, and so the random user does.
OWN_LESSON = """title = "Mine"
[[scenes]]
title = "One"
text = "Add a **Point**."
setup = { generator = "moons", size = 40, method = "knn", k = 3 }
controls = ["k"]
question = { ask = "And one?", options = ["No", "Yes"], answer = 2, then = { k = 1 }, explanation = "So." }
challenge = { ask = "Go up.", goal = ["k > 2"], hint = "Slide.", solution = { k = 9 } }
[[scenes]]
title = "Two"
text = "This is text alone."
[[scenes]]
title = "Three"
setup = { generator = "xor", size = 30, method = "knn", k = 1 }
controls = ["k", "noise"]
challenge = { ask = "Again.", goal = ["k > 4"], free = ["points"], solution = { k = 7 } }
"""
NAMES = ("Ada Lovelace", "<b>Bo</b> & Co")
TEXTS = ("Go", "a **b**", "$x^2$", "$\\frac{", "k > 3", '"""', "'\\", "<i>", "# [a]")


def own_lesson(hand):
    path = hand.folder / "own.mllesson"
    if not path.exists():
        path.write_text(OWN_LESSON)
    return path


def expect_a_new_scene(hand):
    hand.expect_change(lambda: hand.watch.scenes_entered)


def page_of(hand):
    need(hand.controller.lesson)
    return need(hand.window.lesson_strip.page)


def turn_to(hand, widget):
    """Leaf through the scene's sheets until the widget is on view."""
    page = page_of(hand)
    for by in (1, -1):
        while not widget.isVisible() and page.turn(by):
            pass
    return widget


def browse_for_a_lesson(hand):
    expect_a_new_scene(hand)
    hand.command("Browse lessons")
    browser = hand.dialog(LessonBrowser)
    if hand.chance(0.3):
        hand.click(hand.any_of(browser.schools.values()))
    if hand.chance(0.8):
        browser.list.setCurrentRow(hand.any_of(row for row, entry in enumerate(browser.list.entries) if entry))
    hand.click(browser.start)
    hand.agree()


def open_the_own_lesson(hand):
    expect_a_new_scene(hand)
    hand.window.files.open(own_lesson(hand))
    hand.agree()


def answer_a_question(hand):
    if page_of(hand).question and not (hand.controller.is_asking or hand.controller.is_homework):
        restart_a_scene(hand)
    need(hand.controller.is_asking)
    hand.expect_change(lambda: hand.controller.guess)
    hand.click(turn_to(hand, hand.any_of(page_of(hand).options)))
    hand.agree()


def reach_the_challenge(hand):
    controller = hand.controller
    if not page_of(hand).challenge:
        place = hand.any_of(place for place, scene in enumerate(controller.lesson.scenes) if scene.challenge)
        controller.turn(place - controller.place)
        hand.agree()
    if controller.is_asking:
        answer_a_question(hand)
    need(page_of(hand).challenge)
    return page_of(hand)


def work_in_a_scene(hand):
    page = page_of(hand)
    if hand.controller.is_asking and hand.chance(0.7):
        answer_a_question(hand)
    controls = [each for kind in (Slider, Picker) for each in page.controls.findChildren(kind)]
    if not controls or hand.controller.is_asking or hand.chance(0.3):
        draw(hand)
        return
    hand.expect_change(lambda: (hand.user.experiment, hand.lab.study, hand.document.view.dials))
    control = turn_to(hand, hand.any_of(controls))
    (hand.slide if isinstance(control, Slider) else hand.pick)(control)


def wait_for_the_verdict(hand):
    hand.wait_until(lambda: hand.controller.settled or hand.lab.timeline.playing)


def try_a_challenge(hand):
    page = reach_the_challenge(hand)
    hand.slide(turn_to(hand, hand.any_of(page.controls.findChildren(Slider))))
    hand.expect(lambda: hand.controller.verdict.solved)
    if hand.controller.lesson.title == "Mine":
        wait_for_the_verdict(hand)


def ask_to_be_shown(hand):
    page = reach_the_challenge(hand)
    hand.expect_change(lambda: (hand.user.experiment, hand.lab.study))
    need(page.solve.parent())
    hand.click(turn_to(hand, page.solve))


def return_to_the_solution(hand):
    """Solve the challenge, spoil that, and ask for it back."""
    page = reach_the_challenge(hand)
    need(hand.controller.lesson.title == "Mine")
    slider = hand.reach(turn_to(hand, need(page.controls.findChild(Slider))))
    for value in (slider.maximum() // 2, slider.minimum()):
        slider.setValue(value)
        wait_for_the_verdict(hand)
    hand.expect_change(lambda: hand.user.experiment)
    hand.click(turn_to(hand, page.recall))
    hand.wait_for_files()


def turn_the_page(hand):
    page = page_of(hand)
    strip = hand.window.lesson_strip
    hand.expect_change(lambda: (hand.watch.scenes_entered, strip.page is page and page.number))
    hand.click(strip.back if hand.chance(0.35) else strip.next)
    hand.agree()


def restart_a_scene(hand):
    page_of(hand)
    expect_a_new_scene(hand)
    hand.reach(hand.window.lesson_strip.restart)
    hand.watch.allow_restart()
    hand.click(hand.window.lesson_strip.restart)
    hand.agree()


def finish_a_lesson(hand):
    record = need(hand.controller.record)
    hand.command("Summary of this lesson")
    hand.click(hand.dialog(Summary).rows[-1])
    hand.agree()
    need(hand.controller.place + 1 == len(record.scenes))
    while page_of(hand).turn(1):
        pass
    hand.expect(lambda: not hand.controller.lesson)
    hand.click(hand.window.lesson_strip.next)
    if hand.controller.lesson:
        summary = hand.dialog(Summary)
        hand.expect(lambda: hand.user.dialog is not summary)
        hand.click(hand.any_of([*summary.ways.values(), hand.any_of(summary.rows)]))


def start_afresh(hand):
    need(hand.controller.record)
    expect_a_new_scene(hand)
    hand.command("Start this lesson afresh")
    hand.watch.allow_starting_afresh()
    hand.agree()
    hand.agree()


def editor_of(hand):
    hand.wait_for_files()
    editor = need(hand.window.author.editor)
    hand.expect_change(lambda: editor.session.draft)
    return editor


def open_the_editor(hand):
    hand.expect_change(lambda: hand.window.author.editor)
    ways = ["New lesson", "Add this as a scene"]
    hand.command(hand.any_of([*ways, "Edit a copy of this lesson"] if hand.controller.lesson else ways))
    hand.agree()


def add_a_scene(hand):
    editor = editor_of(hand)
    hand.click(hand.any_of([editor.add, editor.add_text]))


def copy_a_scene(hand):
    hand.click(editor_of(hand).copy)


def move_a_scene(hand):
    editor = editor_of(hand)
    hand.click(hand.any_on_view([editor.up, editor.down]))


def delete_a_scene(hand):
    hand.click(editor_of(hand).delete)


def choose_a_scene(hand):
    editor = editor_of(hand)
    hand.expect_change(lambda: editor.session.place)
    hand.reach(editor.scenes).setCurrentRow(hand.any_of(range(editor.session.count)))


def any_in_the_editor(hand, kind):
    editor = editor_of(hand)
    tabs = [tab for name, tab in editor.tabs.items() if editor._pages[name].findChild(kind)]
    hand.click(hand.any_of(tabs))
    return hand.any_on_view(editor.findChildren(kind))


def type_in_the_editor(hand):
    box = any_in_the_editor(hand, Words)
    mark = f"q{hand.rng.integers(100, 1000)}"
    hand.write(box, f"{hand.any_of(TEXTS)} {mark}")
    # These two count only with a term, or once they are added to a list.
    if box.accessibleName() not in ("Meaning", "Value"):
        hand.watch.require_in_the_draft(mark, box.accessibleName())


def choose_in_the_editor(hand):
    control = any_in_the_editor(hand, hand.any_of([Picker, QCheckBox]))
    (hand.pick if isinstance(control, Picker) else hand.click)(control)


def take_from_the_lab(hand):
    box = any_in_the_editor(hand, TakenBox)
    if hand.chance(0.8):
        draw(hand)
    editor_of(hand)
    hand.click(box.take)
    hand.wait_for_files()


def undo_in_the_editor(hand):
    editor = editor_of(hand)
    hand.click(hand.any_on_view([editor.undo, editor.undo, editor.redo]))


def preview_a_moment(hand):
    editor = editor_of(hand)
    hand.expect_change(lambda: (editor.preview.moment, hand.watch.scenes_entered))
    hand.click(hand.any_on_view(editor.moments.values()))
    hand.wait_until(lambda: editor.preview.settled or hand.user.dialog or not hand.window.author.editor)
    hand.agree()


def rest_in_the_editor(hand):
    """The file must catch up with no more done by the author."""
    editor = editor_of(hand)
    hand.wait_until(lambda: editor.autosave.is_saved or not hand.window.author.editor)
    hand.expect(lambda: editor.autosave.is_saved)


def save_the_lesson_as(hand):
    editor = editor_of(hand)
    hand.expect_writing(path := hand.folder / f"written{hand.rng.integers(2)}.mllesson")
    hand.click(editor.save_as)
    hand.name_file(path)


def try_the_lesson(hand):
    editor = editor_of(hand)
    lesson = editor.session.draft.lesson
    hand.expect(lambda: hand.controller.record and hand.controller.lesson == lesson)
    hand.reach(editor.trial)
    hand.watch.allow_starting_afresh(lesson)
    hand.click(editor.trial)
    hand.agree()


def export_homework(hand):
    hand.expect_writing(path := hand.folder / "homework.mllesson")
    hand.command("Export a homework copy")
    dialog = hand.dialog(HomeworkDialog)
    dialog.use_lesson(own_lesson(hand))
    if hand.chance(0.3):
        hand.click(dialog.own_samples)
    hand.click(dialog.export)
    hand.name_file(path)
    if not path.exists() or hand.chance(0.3):
        hand.wait_until(lambda: not dialog.jobs.busy)


def give_a_name(hand):
    dialog = hand.dialog(NameDialog)
    hand.write(dialog.entry, hand.any_of(NAMES))
    hand.click(dialog.confirm)


def open_the_homework(hand):
    hand.expect(lambda: hand.controller.is_homework)
    hand.window.files.open(hand.folder / "homework.mllesson")
    hand.wait_for_files()
    if isinstance(hand.user.dialog, NameDialog):
        give_a_name(hand)
    hand.agree()


def correct_the_name(hand):
    expect_a_new_scene(hand)
    hand.command("Correct your name")
    give_a_name(hand)
    hand.agree()


def hand_in(hand):
    (hand.folder / "in").mkdir(exist_ok=True)
    hand.command("Hand in")
    hand.expect_writing(path := hand.folder / "in" / f"{len(hand.controller.record.name)}.mlhandin")
    hand.agree()
    hand.name_file(path)
    hand.agree()


def marks_dialog(hand):
    hand.command("Mark hand-ins")
    return hand.dialog(MarksDialog)


def mark_the_homework(hand):
    dialog = marks_dialog(hand)
    dialog.use_lesson(own_lesson(hand))
    dialog.use_folder(hand.folder / "in")
    hand.expect(lambda: dialog.sheet and dialog.sheet.marked)
    hand.click(dialog.mark)
    if hand.chance(0.85):
        hand.wait_until(lambda: not dialog.jobs.busy)


def open_a_solution(hand):
    table = marks_dialog(hand).table
    row = hand.any_of(range(1, table.rowCount()))
    cell = need(table.item(row, hand.any_of(range(2, table.columnCount()))))
    expect_a_new_scene(hand)
    table.scrollToItem(cell)
    hand.user.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualItemRect(cell).center())
    hand.agree()
