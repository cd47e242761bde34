"""These faults were first seen on Windows. `python3 run.py wine` runs the tests that need it."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from mllab.base.errors import InputError
from mllab.files.experiment_file import open_workspace
from mllab.files.safe_file import write_safely
from mllab.tables.table import read_table

WINDOWS = sys.platform == "win32"
on_windows = pytest.mark.skipif(not WINDOWS, reason="only Windows keeps others out of an open file")
TABLE = "x,z,class\n" + "".join(f"{i / 7},{i % 5 / 3},{'ab'[i % 2]}\n" for i in range(20))


def test_a_table_is_opened_without_standard_streams(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE)
    (tmp_path / "script.py").write_text(
        "import sys\nassert sys.stdout is sys.stderr is None\nfrom mllab.ui.cli import main\n"
        "sys.exit(main(['fit', 't.csv', '--method', 'naive_bayes', '--json', '--save', 'saved.mllab']))"
    )
    if WINDOWS:
        # With no handles in its STARTUPINFO, pythonw starts as it does on a double click.
        command = [Path(sys.executable).with_name("pythonw.exe"), "script.py"]
        subprocess.run(command, cwd=tmp_path, check=True, creationflags=subprocess.DETACHED_PROCESS)
    else:
        subprocess.run(["sh", "-c", 'exec "$0" script.py <&- >&- 2>&-', sys.executable], cwd=tmp_path, check=True)
    assert len(open_workspace(tmp_path / "saved.mllab").experiment.points) == 20


@contextmanager
def held(path, others_may_read):
    """Excel lets others read a file that it has open, and some programs allow nothing."""
    import _winapi

    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    handle = _winapi.CreateFile(os.fspath(path), access, int(others_may_read), 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


@on_windows
@pytest.mark.parametrize("others_may_read", [True, False])
def test_saving_over_a_held_file_says_to_close_it_and_changes_nothing(tmp_path, others_may_read):
    path = tmp_path / "answers ü.csv"
    path.write_bytes(b"old")
    with held(path, others_may_read), pytest.raises(InputError, match="open in another program") as refusal:
        write_safely(path, b"new")
    assert "another place" not in str(refusal.value)
    assert [(each, each.read_bytes()) for each in tmp_path.glob("*")] == [(path, b"old")]


@on_windows
def test_a_file_that_is_held_for_a_moment_is_saved(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes(b"old")
    with path.open() as scanner:
        threading.Timer(0.1, scanner.close).start()
        write_safely(path, b"new")
    assert path.read_bytes() == b"new"


@on_windows
def test_a_held_table_is_read_if_it_may_be_and_else_the_reason_is_given(tmp_path):
    path = tmp_path / "t.csv"
    path.write_text(TABLE)
    with held(path, others_may_read=True):
        assert len(read_table(path).lines) == 20
    with held(path, others_may_read=False), pytest.raises(InputError, match="open in another program"):
        read_table(path)


PROMPT = """
import ctypes, os, signal, subprocess, sys, time
import mllab

if sys.platform == "win32":
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
signal.signal(signal.SIGINT, signal.default_int_handler)
sleep = "import time; print(flush=True); time.sleep(60)"
plain = subprocess.Popen([sys.executable, "-c", sleep], stdout=subprocess.PIPE)
plain.stdout.readline()
lab = mllab.show([[0, 0], [1, 1], [2, 0]], ["a", "b", "a"], "naive_bayes", block=False)
try:
    try:
        os.kill(0, signal.CTRL_C_EVENT if sys.platform == "win32" else signal.SIGINT)
        time.sleep(20)
    except KeyboardInterrupt:
        plain.wait(20)
        print("A plain child ended.")
    lab.wait(float(sys.argv[1]))
except subprocess.TimeoutExpired:
    print("The lab lives.")
finally:
    lab.kill()
    plain.kill()
"""


def test_ctrl_c_at_a_prompt_ends_a_plain_child_and_spares_the_window():
    apart = {"creationflags": subprocess.CREATE_NEW_CONSOLE} if WINDOWS else {"start_new_session": True}
    seconds_to_die = "5" if WINDOWS else "0.5"
    done = subprocess.run([sys.executable, "-c", PROMPT, seconds_to_die], capture_output=True, text=True, **apart)
    assert done.stdout.splitlines() == ["A plain child ended.", "The lab lives."], done.stderr
