"""xdotool drags the real mouse, and the CPU time of this process and its descendants is read meanwhile."""

import math
import os
from pathlib import Path
from time import perf_counter, process_time
from typing import NamedTuple

from PySide6.QtCore import QEventLoop, QProcess

EVENT_SECONDS = 0.016
EVENTS_A_TURN = 125
RADIUS = 60
_WARMING_EVENTS = 30


class Cost(NamedTuple):
    """The CPU times are in ms for each frame."""

    window: float
    workers: float
    frames_a_second: float


def xdotool(*words):
    """Run xdotool while this process goes on handling its events."""
    loop = QEventLoop()
    process = QProcess()
    process.finished.connect(loop.quit)
    process.start("xdotool", [str(word) for word in words])
    if not process.waitForStarted():
        raise SystemExit("The mouse is moved by xdotool. On Debian, run: sudo apt-get install xdotool")
    loop.exec()


def descendants_seconds(process):
    seconds = 0.0
    for listed in Path(f"/proc/{process}/task").glob("*/children"):
        for child in listed.read_text().split():
            seconds += _own_seconds(child) + _ended_childrens_seconds(child) + descendants_seconds(child)
    return seconds


def _own_seconds(process):
    """The scheduler counts each thread's time in nanoseconds, where `stat` has ticks of 10 ms."""
    threads = Path(f"/proc/{process}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def _ended_childrens_seconds(process):
    ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def circle(start, events):
    words = []
    for event in events:
        angle = 2 * math.pi * event / EVENTS_A_TURN
        x = start.x() + RADIUS * math.sin(angle)
        y = start.y() + RADIUS * (1 - math.cos(angle))
        words += ["mousemove", round(x), round(y), "sleep", EVENT_SECONDS]
    xdotool(*words)


def drag(start, count_frames):
    """Take hold at this place on the screen, and go once round a circle. `count_frames` gives the frames so far."""

    def readings():
        return process_time(), descendants_seconds(os.getpid()), count_frames(), perf_counter()

    xdotool("mousemove", start.x(), start.y(), "sleep", 0.1, "mousedown", 1, "sleep", 0.1)
    circle(start, range(_WARMING_EVENTS))
    before = readings()
    circle(start, range(_WARMING_EVENTS, _WARMING_EVENTS + EVENTS_A_TURN))
    window, workers, frames, seconds = (now - then for now, then in zip(readings(), before, strict=True))
    xdotool("mouseup", 1)
    if not frames:
        raise SystemExit("The drag showed no frame. Another window may have been in the way.")
    return Cost(1000 * window / frames, 1000 * workers / frames, frames / seconds)
