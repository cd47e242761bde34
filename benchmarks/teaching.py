"""Time lessons, the editor, handouts, homework and marking, at the usual size and at ten times it."""

from functools import partial

from mllab.ui.export.job import PrintLesson
from mllab.ui.export.style import WIDE_SLIDE, Style
from mllab.ui.lessons.homework_dialog import HomeworkDialog
from mllab.ui.lessons.marks_dialog import MarksDialog
from PySide6.QtTest import QTest

import mllab
from mllab.files.experiment_file import workspace_bytes
from mllab.lessons.changes import changed
from mllab.lessons.hand_in import HAND_IN_SUFFIX, HandedScene, HandIn, write_hand_in
from mllab.lessons.homework import fingerprint
from mllab.lessons.lesson import read_lesson
from mllab.lessons.progress_jobs import WriteHandIn
from mllab.lessons.samples import revealed

from .stand import app, window
from .stopwatch import in_window, on_command_line, print_tables

SCENE = """
[[scenes]]
title = "Scene {number}"
text = "A vote of $k$ neighbours smooths the boundary. Change $k$, and watch the two errors."
setup = {{ method = "knn", generator = "moons", size = 300, noise = 0.4, seed = {number}, k = 1 }}
controls = ["k"]
[scenes.challenge]
ask = "Smooth it."
goal = ["train_error > 0.01"]
solution = {{ k = 13 }}
"""
controller = window.lesson_controller
dialog = app.activeModalWidget


def write_lesson(scenes, folder):
    path = folder / "neighbours.mllesson"
    text = "".join(SCENE.format(number=number) for number in range(1, scenes + 1))
    path.write_text(f'title = "Neighbours in {scenes} scenes"\n{text}')
    return path


def take(path):
    in_window("Browse the lessons", window.commands["Browse lessons"].trigger)
    dialog().reject()
    in_window("Open a lesson", partial(window.files.open, path))
    in_window("Turn to the next scene", partial(controller.turn, 1))
    assert controller.place == 1
    in_window("Solve its challenge", partial(window.document.set_method, mllab.method("knn", k=13), "k"))
    assert controller.verdict.solved
    in_window("The lesson's summary", window.commands["Summary of this lesson"].trigger)
    dialog().reject()


def print_out(path):
    pdf = path.with_suffix(".pdf")
    for name, start in (("The export's", window.exporter.choose), ("A handout's", window.exporter.print_lesson)):
        in_window(f"{name} preview", start, lambda: not dialog().preview.page.is_stale)
        dialog().reject()
    for name, size in (("a handout", "a4"), ("slides", WIDE_SLIDE)):
        job = PrintLesson(controller.lesson, Style(size), True, pdf)
        in_window(f"Write {name}", partial(window.exporter.do, job, lambda: None))
        pdf.unlink()
    on_command_line("`mllab render` a handout", "render", path, "--answers", "-o", pdf)


def edit(path):
    def is_checked():
        return author.editor and author.editor.settled and author.editor.autosave.is_saved

    author = window.author
    in_window("Open the editor", partial(author.edit, path), is_checked)
    type_a_letter = partial(QTest.keyClicks, author.editor.scene_page.title, "a")
    in_window("Type, until saved and checked", type_a_letter, is_checked)
    author.close()
    controller.close_lesson()


def set_and_hand_in(path):
    copy = path.with_stem("homework")
    setting = HomeworkDialog(window, window.files, str(path))
    setting.own_samples.setChecked(True)
    setting.open()
    in_window("Export homework, with own samples", partial(setting.export_to, copy), lambda: not setting.jobs.busy)
    setting.reject()
    copy.unlink()
    on_command_line("`mllab homework --own-samples`", "homework", path, "--own-samples", "-o", copy)
    in_window("Open the homework", partial(window.files.open, copy))
    QTest.keyClicks(dialog().entry, "Ada Byron")
    in_window("Give a name, and begin", dialog().confirm.click)
    hand_in = WriteHandIn(controller.record, path.with_suffix(HAND_IN_SUFFIX))
    in_window("Hand in", partial(window.files.writer.do, hand_in, lambda damaged: None, window.files.complain))
    assert hand_in.path.exists()
    controller.close_lesson()


def lessons(scenes, folder):
    path = write_lesson(scenes, folder)
    for work in (take, print_out, edit, set_and_hand_in):
        work(path)


def marking(students, folder):
    """Each student hands in three solutions, and few of them are alike."""
    path = write_lesson(3, folder)
    lesson = read_lesson(path)
    hand_ins = folder / "class"
    hand_ins.mkdir()
    for student in range(students):
        works = (workspace_bytes(changed(revealed(scene), {"k": 1 + student % 100})) for scene in lesson.scenes)
        scenes = tuple(HandedScene(work=work.decode()) for work in works)
        hand_in = HandIn(
            student=f"Student {student}", title=lesson.title, fingerprint=fingerprint(lesson), scenes=scenes
        )
        write_hand_in(hand_in, hand_ins / f"{student}{HAND_IN_SUFFIX}")
    marks = MarksDialog(window, window.files, controller, str(path))
    marks.open()
    marks.use_folder(hand_ins)
    in_window("Mark", marks.mark.click, lambda: not marks.jobs.busy)
    assert len(marks.sheet.marked) == students
    in_window("Save the marks", partial(marks.save_to, folder / "marks.csv"))
    marks.reject()
    on_command_line("`mllab mark`", "mark", path, hand_ins)


TABLES = {"Lessons, by scenes": (lessons, 5), "Marking, by hand-ins": (marking, 30)}

if __name__ == "__main__":
    print_tables(TABLES)
