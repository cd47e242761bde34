"""The random user's whole script is drawn from a seed, before the window is touched.

A touch works any control, which it names by its place in a part of the window. What lies deeper, such as the marking of
homework, is reached on an errand: a few deeds that lead there, and then deeds in any order, with touches in between.
"""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np
import random_deeds as lab
import random_lesson_deeds as lesson
from mllab.ui.plot.plot import Plot
from mllab.ui.widgets.basic import Picker, Slider
from PySide6.QtWidgets import QAbstractButton
from random_hands import one_of

CHORES = ("resize", "import", "save", "open", "export", "lesson", "cancel", "advance", "stop", "kill", *["undo"] * 3)
TOUCHES = (
    *[("bar", QAbstractButton), ("left", QAbstractButton), ("right", QAbstractButton)] * 2,
    *[(part, kind) for part in ("source", "right", "canvas", "below") for kind in (QAbstractButton, Picker)],
    *[(part, Slider) for part in ("left", "right", "canvas", "below")],
    *[("canvas", Plot), ("below", Plot)] * 2,
)
_CHORE_SHARE = 0.06
_INTERRUPTED_SHARE = 0.3
_TOUCHES_BETWEEN_ERRANDS = 25


class Errand(NamedTuple):
    opening: tuple[Callable, ...]
    deeds: tuple[Callable, ...]
    """These are shuffled."""
    closing: tuple[Callable, ...] = ()


_ON_THE_STAGE = (lab.choose_a_layout, lab.enlarge_a_view, lab.fold_a_column, lab.choose_a_panel, lab.draw)
_AS_A_STUDENT = (
    *(lesson.answer_a_question, lesson.work_in_a_scene, lesson.turn_the_page, lesson.turn_the_page) * 2,
    *(lesson.try_a_challenge, lesson.return_to_the_solution, lesson.restart_a_scene, lab.undo_or_redo),
)
_IN_A_TALK = (lab.sketch_with_the_pen, lab.point_with_the_pointer, lab.rub_a_stroke_out, lab.use_the_clicker)
ERRANDS = (
    Errand(
        (lab.open_a_space, lab.rebalance_the_classes),
        (*(lab.turn_a_space, lab.move_a_dial) * 3, lab.pin_a_ghost, lab.turn_a_panel_back, *_ON_THE_STAGE),
    ),
    Errand(
        (lab.find_a_problem, lab.race),
        (lab.race, lab.drag_a_handle, lab.move_along_the_timeline, lab.turn_a_panel_back, *_ON_THE_STAGE),
        (lab.export_with_a_preview,),
    ),
    Errand(
        (lab.find_a_method,),
        (
            *(lab.find_a_method, lab.choose_a_panel) * 2,
            lab.probe,
            lab.draw,
            lab.move_along_the_timeline,
            lab.pin_a_ghost,
        ),
    ),
    Errand(
        (lab.present_or_stop, lab.sketch_with_the_pen),
        (*_IN_A_TALK * 2, lab.scale_the_type, lab.pin_a_ghost, lab.choose_a_layout, lab.draw),
    ),
    Errand(
        (lab.open_points_to_study, lab.overfit),
        (
            *(lab.choose_a_study, lab.set_a_study_up) * 2,
            *(lab.watch_a_study, lab.set_a_study_up),
            *(lab.drag_a_studys_handle, lab.move_a_studys_dial, lab.move_along_the_drift, lab.enlarge_a_view),
        ),
    ),
    Errand(
        (lab.open_a_table,),
        (
            *(lab.turn_a_data_tab, lab.drag_across_a_histogram, lab.sort_the_rows, lab.edit_the_rows) * 2,
            *(lab.click_the_scatter_matrix, lab.ask_for_feature_importance, lab.undo_or_redo, lab.enlarge_a_view),
            *(lab.watch_a_study, lab.open_half_a_table),
        ),
    ),
    Errand(
        (lab.open_a_table, lab.drop_new_rows),
        (lab.sort_the_predictions, lab.pick_a_prediction, lab.save_the_predictions, lab.rebalance_the_classes),
    ),
    Errand(
        (lesson.browse_for_a_lesson,),
        (*_AS_A_STUDENT, lesson.ask_to_be_shown, lesson.ask_to_be_shown, lab.present_or_stop, lab.use_the_clicker),
        (lesson.finish_a_lesson,),
    ),
    Errand(
        (lesson.open_the_own_lesson,),
        (*_AS_A_STUDENT, lesson.ask_to_be_shown, lesson.start_afresh, lab.present_or_stop, lab.present_or_stop),
        (lab.print_a_handout,),
    ),
    Errand(
        (lesson.open_the_editor, lesson.add_a_scene),
        (
            *(lesson.type_in_the_editor, lesson.take_from_the_lab, lesson.choose_in_the_editor) * 3,
            *(lesson.add_a_scene, lesson.copy_a_scene, lesson.move_a_scene, lesson.delete_a_scene),
            *(lesson.choose_a_scene, lesson.undo_in_the_editor, lesson.undo_in_the_editor, lesson.preview_a_moment),
            *(lesson.save_the_lesson_as, lesson.rest_in_the_editor, lab.undo_or_redo),
        ),
        (lesson.try_the_lesson, lesson.work_in_a_scene),
    ),
    Errand(
        (lesson.export_homework, lesson.open_the_homework),
        (*_AS_A_STUDENT, lesson.try_a_challenge, lesson.correct_the_name, lesson.start_afresh),
        (lesson.hand_in, lesson.mark_the_homework, lesson.open_a_solution, lesson.open_a_solution),
    ),
)


class Touch(NamedTuple):
    part: str
    kind: type
    which: float
    """This and the `shares` lie between 0 and 1. It chooses a control, and they choose what is done to it."""
    shares: tuple[float, ...]


class Deed(NamedTuple):
    do: Callable
    seed: int


class Action(NamedTuple):
    chore: str | None
    move: Touch | Deed
    """After a chore, it comes while that is under way."""
    answers: tuple[Touch, ...]
    """These go to a menu or a dialog, if one is left open."""
    milliseconds: int


def _touch(rng, part, kind):
    return Touch(part, kind, rng.random(), tuple(rng.random(4).tolist()))


def _action(rng, move, chore_share=0):
    return Action(
        chore=one_of(CHORES, rng.random()) if rng.random() < chore_share else None,
        move=move,
        answers=tuple(_touch(rng, "dialog", kind) for kind in (Picker, QAbstractButton)[: rng.integers(3)]),
        milliseconds=int(rng.integers(1, 25)),
    )


def touches(rng, count, among=TOUCHES, chore_share=_CHORE_SHARE):
    return [_action(rng, _touch(rng, *one_of(among, rng.random())), chore_share) for _ in range(count)]


def _shuffled(rng, items):
    return [items[place] for place in rng.permutation(len(items))]


def _endless(rng, errands):
    while True:
        for errand in _shuffled(rng, errands):
            for do in (lab.go_back_to_the_lab, *errand.opening, *_shuffled(rng, errand.deeds), *errand.closing):
                yield _action(rng, Deed(do, int(rng.integers(2**32))))
                yield from touches(rng, int(rng.random() < _INTERRUPTED_SHARE))
            yield from touches(rng, rng.integers(_TOUCHES_BETWEEN_ERRANDS))


def script(seed, length, errands=ERRANDS):
    return list(islice(_endless(np.random.default_rng(seed), errands), length))
