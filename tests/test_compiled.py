import subprocess
import sys
from runpy import run_path
from unittest.mock import Mock

import numpy as np
import pytest
from support import EVERY_TASK, generated

import mllab
from mllab.base.compiled import Loop

SHORT = {
    "mlp": {"epochs": 2},
    "semi_supervised": {"steps": 5},
    "pu": {"steps": 5},
    "belief_net": {"pretraining": 1, "epochs": 1},
    "autoencoder": {"epochs": 1},
    "kernel_descent": {"steps": 30},
    "ranking": {"steps": 30},
    "perceptron": {"corrections": 30},
}


@pytest.mark.parametrize(("id", "task"), EVERY_TASK)
def test_interpreted_loops_give_what_compiled_ones_do(id, task, monkeypatch):
    X, y = generated("mixture" if task == "classify" else "waves", 30)
    method = mllab.method(id, task=task, **SHORT.get(id, {}))
    expected = method.fit(X, y).scores(X)
    monkeypatch.setattr(Loop, "may_compile", lambda: False)
    for loop in Loop.every:
        monkeypatch.setattr(loop, "_machine_code", None)
    assert np.allclose(method.fit(X, y).scores(X), expected, atol=1e-6)


def test_the_cache_notices_a_change_in_a_helpers_file(tmp_path):
    (tmp_path / "loop.py").write_text(
        "import sys\nsys.path.append('.')\n"  # A package's own Python does not look beside the script.
        "from helper import constant\nfrom mllab.base.compiled import compiled\n"
        "@compiled('i8()')\ndef loop():\n    return constant()\nprint(loop())\n"
    )
    for value in ("1", "22"):
        (tmp_path / "helper.py").write_text(f"def constant():\n    return {value}\n")
        assert subprocess.check_output([sys.executable, "loop.py"], cwd=tmp_path, text=True).strip() == value


def test_a_damaged_cache_is_mended_and_an_unwritable_one_is_done_without(tmp_path, monkeypatch):
    def loop_anew():
        loop = Loop(run_path(str(tmp_path / "loop.py"), run_name=__name__)["loop"], "i8()")
        assert loop() == 7
        return loop._machine_code

    monkeypatch.setattr(Loop, "every", [])
    monkeypatch.setattr("numba.config.CACHE_DIR", str(cache := tmp_path / "cache"))
    (tmp_path / "loop.py").write_text("def loop():\n    return 7\n")
    loop_anew()
    for pattern, kept in (("*.nbi", 0), ("*.nbi", 40), ("*.nbc", 0), ("*.nbc", 500)):
        (file,) = cache.rglob(pattern)
        whole = file.read_bytes()
        # A power cut leaves a file short, or with a stretch of zeros.
        file.write_bytes(whole[:kept] + bytes(200) + whole[kept + 200 :] if kept else b"")
        assert not loop_anew().stats.cache_hits
        assert loop_anew().stats.cache_hits
    # A folder in a file's place stops even an administrator from writing.
    (index,) = cache.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert loop_anew().stats.cache_path is None
    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", Mock(side_effect=PermissionError))
    assert loop_anew().stats.cache_path is None
