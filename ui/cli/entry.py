"""The `mllab` command starts here, and loads only what its arguments ask for."""

import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from mllab.base.errors import InputError
from mllab.base.streams import only_output
from mllab.base.threads import ONE_THREAD
from mllab.base.uncollected import uncollected

# These may meet a large table, and have the machine to themselves.
_ON_EVERY_CORE = ("fit", "predict", "sweep", "compare")


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe has no Greek letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    if not (words and words[0] in _ON_EVERY_CORE):
        for name, value in ONE_THREAD.items():
            os.environ.setdefault(name, value)
    with uncollected():
        from .parsers import parse

        arguments = parse(words)
        command = pkgutil.resolve_name(f"{__package__}.{arguments.run}")
    try:
        # What a student's method prints must not land in the JSON.
        with only_output() if getattr(arguments, "json", False) else nullcontext(sys.stdout) as arguments.out:
            status: int = command(arguments)
    except InputError as error:
        print(f"mllab: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would otherwise complain when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status
