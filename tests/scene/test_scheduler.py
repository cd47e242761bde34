"""The scheduler's shares of the time, on a clock that the test turns."""

import pytest

from mllab.scene.scheduler import CATCHING_UP, FRAME, GLANCE, Scheduler, SupersededError


class Clock:
    now = 100.0

    def __call__(self):
        return self.now


@pytest.fixture
def begun(monkeypatch):
    def begin(superseded=False, seeks_step=False):
        clock = Clock()
        monkeypatch.setattr("mllab.scene.scheduler.perf_counter", clock)
        scheduler = Scheduler()
        scheduler.begin(lambda seconds: superseded, True, seeks_step)
        return clock, scheduler

    return begin


def length_of_turn(clock, scheduler, step_is_reached=False):
    started = clock.now
    while True:
        clock.now += 0.001
        if scheduler.turn_is_over(step_is_reached):
            return clock.now - started


def test_the_first_turn_is_a_frame_and_later_ones_twice_the_drawing(begun):
    clock, scheduler = begun()
    assert length_of_turn(clock, scheduler) == pytest.approx(FRAME, abs=0.001)
    clock.now += 0.1
    scheduler.begin_next_turn()
    assert length_of_turn(clock, scheduler) == pytest.approx(0.2, abs=0.001)


def test_a_step_that_was_asked_for_is_waited_for_and_then_shown_at_once(begun):
    assert length_of_turn(*begun(seeks_step=True)) == pytest.approx(CATCHING_UP, abs=0.001)
    assert length_of_turn(*begun(seeks_step=True), step_is_reached=True) < FRAME


@pytest.mark.parametrize(("cost", "pause"), [(0.001, GLANCE), (0.1, 0.4)])
def test_in_a_drag_the_panels_come_once_a_glance_and_have_a_quarter_of_the_time(begun, cost, pause):
    clock, scheduler = begun(superseded=True)
    started = clock.now
    scheduler.begin_panels()
    clock.now += cost
    scheduler.end_panels()
    while not scheduler.panels_are_due(is_training=False):
        clock.now += 0.001
    assert clock.now - started == pytest.approx(pause, abs=0.002)


def test_the_last_request_of_a_drag_always_gets_its_panels(begun):
    _, scheduler = begun()
    scheduler.begin_panels()
    scheduler.end_panels()
    assert scheduler.panels_are_due(is_training=False)
    assert not scheduler.panels_are_due(is_training=True)


def test_a_slow_panel_gives_way_only_after_a_while(begun):
    clock, scheduler = begun(superseded=True)
    scheduler.begin_panels()
    scheduler.check_in()
    clock.now += GLANCE
    with pytest.raises(SupersededError):
        scheduler.check_in()
