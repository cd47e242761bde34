"""The trial looks at an X display, and uses its mouse and keys."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageGrab

_PATIENCE = 600


def expect(holds: object, complaint: str) -> None:
    if not holds:
        raise AssertionError(complaint)


def until(wanted: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"The trial waited in vain for {wanted}.")
        time.sleep(0.5)


@contextmanager
def own_display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def share_changed(before: Image.Image, after: Image.Image) -> float:
    return float((np.asarray(before) != np.asarray(after)).any(axis=2).mean())


class Screen:
    def __init__(self, display: str, pictures: Path) -> None:
        self._display = display
        self.pictures = pictures

    def _do(self, *words: str) -> str:
        environment = os.environ | {"DISPLAY": self._display, "LC_ALL": "C.UTF-8"}
        return subprocess.run(["xdotool", *words], env=environment, capture_output=True, errors="replace").stdout

    def find(self, title: str) -> list[str]:
        """List the windows whose title matches a regular expression."""
        return self._do("search", "--onlyvisible", "--name", title).split()

    def go_to(self, title: str) -> None:
        """Wait for the newest window of a title to be drawn, and give it the keyboard, as a window manager would."""
        until(f"a window titled {title}", lambda: self.find(title))
        self.settled()
        self._do("windowfocus", "--sync", max(self.find(title), key=int))

    def press(self, *keys: str) -> None:
        self._do("key", "--delay", "300", *keys)

    def type(self, text: str) -> None:
        self._do("type", "--delay", "60", text)

    def look(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self._display)

    def settled(self) -> Image.Image:
        """Wait until no more than a caret has changed for two seconds."""
        seen: list[Image.Image] = []

        def is_still() -> bool:
            seen[:] = [*seen[-4:], self.look()]
            return len(seen) == 5 and all(share_changed(each, seen[-1]) < 0.001 for each in seen)

        until("the screen to settle", is_still)
        return seen[-1]

    def keep(self, name: str) -> None:
        self.look().save(self.pictures / f"{name}.png")
