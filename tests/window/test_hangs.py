"""Nothing that a guest or a file does leaves the window waiting, or showing an old result."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from mllab.ui.document import worker_client
from mllab.ui.document.jobs import Jobs
from mllab.ui.document.worker_client import WorkerClient

from mllab.base.jobs import Job

METHOD = """
import os, sys
{top}
class Mine:
    def train(self, X, y, rng):
        {inner}
    def scores(self, X):
        return X[:, 0]
"""


@dataclass(frozen=True)
class Execute(Job):
    """Runs its code in the worker, and answers with the worker's number."""

    code: str = ""

    def run(self, progress):
        exec(self.code)
        return os.getpid()


class Endless(Job):
    gives_way = True

    def run(self, progress):
        progress(0.5)
        time.sleep(1000)


@pytest.fixture
def impatient(monkeypatch, tmp_path):
    """Workers find this file and the test's folder, and count as stuck after a second."""
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}{os.pathsep}{Path(__file__).parent}", prepend=os.pathsep)
    monkeypatch.setattr(worker_client, "_STUCK_MILLISECONDS", 1000)


def load(user, path, top="", inner="pass"):
    path.write_text(METHOD.format(top=top, inner=inner))
    user.window.own_methods.load(path)
    user.wait()


def test_a_method_may_write_to_and_read_from_the_standard_streams(user, tmp_path):
    noise = "os.write(1, b'noise'); os.system('echo noise'); print('noise', file=sys.__stdout__, flush=True)"
    load(user, tmp_path / "mine.py", noise, noise + "; yield repr((os.read(0, 9), sys.stdin.read()))")
    assert user.picture.sentence == "(b'', '')"


def test_saving_a_helper_reloads_every_method_that_imports_it(user, tmp_path):
    def save(text, is_done):
        (tmp_path / "draft").write_text(text)
        os.replace(tmp_path / "draft", tmp_path / "aid.py")
        user.qtbot.waitUntil(is_done, timeout=30_000)
        user.wait()

    said = []
    user.window.files.said.connect(lambda text, *rest: said.append(text))
    load(user, tmp_path / "mine.py", "import aid", "yield aid.WORD")
    assert "No module named 'aid'" in said[-1]
    (tmp_path / "other.py").write_text(METHOD.format(top="import aid", inner="pass").replace("Mine", "Other"))
    save("WORD = 'one'", lambda: "Loaded Mine" in said[-1])
    for name in ("other.py", "mine.py"):
        user.window.own_methods.load(tmp_path / name)
        user.wait()
    assert user.picture.sentence == "one"
    save("WORD = ", lambda: "aid.py, line 1" in said[-1])
    save("WORD = 'two'", lambda: user.picture.sentence == "two")
    assert user.window.document.external_methods["own:Other"].method_spec.script.helpers[0].text == "WORD = 'two'"


def test_a_slow_and_noisy_start_slow_imports_and_compiling_are_not_taken_for_being_stuck(qtbot, tmp_path, impatient):
    (tmp_path / "sitecustomize.py").write_text("import time; print('Welcome', flush=True); time.sleep(1.2)")
    for number in range(12):
        (tmp_path / f"slow{number}.py").write_text("import time; time.sleep(0.1)")
    slow = (
        "progress(0)\nfor number in range(12): __import__(f'slow{number}')\n"
        "from mllab.base.compiled import Loop\nwith Loop.while_compiling(): time.sleep(1.2)"
    )
    worker, replies = WorkerClient(), []
    worker.replied.connect(lambda number, reply: replies.append(reply))
    try:
        worker.ask(Execute(slow))
        worker.ask(Execute(slow))
        qtbot.waitUntil(lambda: bool(worker.process_id))
        first = worker.process_id
        qtbot.waitUntil(lambda: bool(replies) or worker.process_id != first, timeout=60_000)
        with qtbot.waitSignal(worker.finished, timeout=60_000):
            worker.ask(Execute())
        assert worker.process_id == first
    finally:
        worker.stop()


def test_a_job_that_gives_way_blocks_no_other(qtbot, impatient):
    jobs, outcomes = Jobs(None), []
    try:
        with qtbot.waitSignal(jobs.progressed, timeout=60_000):
            jobs.do(Endless(), pytest.fail, pytest.fail)
        with qtbot.waitSignal(jobs.emptied, timeout=60_000):
            jobs.do(Execute(), outcomes.append, pytest.fail)
        assert len(outcomes) == 1
    finally:
        jobs.stop()


def test_a_lesson_with_a_formula_that_blows_up_says_so(user, tmp_path):
    said = []
    user.window.files.said.connect(lambda text, *rest: said.append(text))
    formula = r"\frac{1}{" * 22 + "x" + "}" * 22
    (path := tmp_path / "deep.mllesson").write_text(f"title='a'\n[[scenes]]\ntitle='s'\ntext='$${formula}$$'")
    user.drop(path)
    assert user.window.lesson_controller.scene.title == "s"
    assert "too deeply nested" in said[-1]
