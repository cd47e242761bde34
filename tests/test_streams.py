"""Whatever a guest's code prints or reads, the lab's own messages stay whole."""

import json
import subprocess
import sys

import pytest

NOISY = """
import ctypes, os, sys
print("at the top")

class Noisy:
    def train(self, X, y, rng):
        print("by print")
        print("by the first stream", file=sys.__stdout__)
        os.write(1, b"by descriptor")
        os.system("echo by a child")
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).puts(b"by C")

    def scores(self, X):
        return X[:, 0]
"""


@pytest.mark.parametrize("words", [["fit"], ["sweep", "--folds", "2", "--values", "1"]])
def test_json_is_all_that_a_command_prints(tmp_path, words):
    (tmp_path / "noisy.py").write_text(
        "import mllab" + NOISY.replace("Noisy:", "Noisy:\n    k = mllab.whole('k', 1, (1, 2), 'Unused.')")
    )
    (tmp_path / "t.csv").write_text("x,z,class\n" + "".join(f"{i / 7},{i % 5 / 3},{'ab'[i % 2]}\n" for i in range(20)))
    command = [sys.executable, "-c", "from mllab.ui.cli import main; main()", words[0], "t.csv", *words[1:]]
    done = subprocess.run([*command, "--method", "noisy.py", "--json"], cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(done.stdout)["target"] == "class"
    for noise in ("at the top", "by print", "by the first stream", "by descriptor", "by a child", "by C"):
        assert noise in done.stderr


def test_standard_output_comes_back_even_after_a_fault():
    script = (
        "import os\nfrom mllab.base.streams import only_output\nprint('before')\n"
        "try:\n    with only_output() as out:\n        print('half', file=out)\n        1 / 0\n"
        "except ZeroDivisionError:\n    os.system('echo after')"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["before", "after"]
