"""This process fills Numba's cache for the worker that started it, and ends early if that worker does."""

import os
import sys
import threading
from typing import BinaryIO

from mllab.base.compiled import Loop
from mllab.base.streams import take_standard_input
from mllab.schools.registry import methods


def _end_with_parent(pipe: BinaryIO) -> None:
    pipe.read(1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=(take_standard_input(),), daemon=True).start()
    if sys.platform != "win32":
        os.nice(10)
    methods()
    for loop in Loop.every:
        loop.compile()
    os._exit(0)
