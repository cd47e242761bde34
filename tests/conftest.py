import gc
import os
import sys
import uuid
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":
    # There the offscreen platform warns unless it is told where the fonts are.
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
# The matrices are small, and idle BLAS threads would take the cores from the window tests' workers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Hundreds of workers and commands are started, and without bytecode each would compile the whole source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_configure(config):
    """List the reason for each skipped test, as `-rs` does."""
    config.option.reportchars += "s"


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(specs):
    from compiling import compile_every_loop

    compile_every_loop(len(specs))


def pytest_collection_finish():
    """The collected tests and the libraries stay to the end, so the garbage collector need not go through them."""
    gc.freeze()


@pytest.fixture(autouse=True)
def own_folder(tmp_path_factory, monkeypatch):
    """Keeps autosaves and recent files out of the real user's folder."""
    folder = tmp_path_factory.getbasetemp() / "homes" / uuid.uuid4().hex
    monkeypatch.setenv("MLLAB_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("it needs published data that mllab does not bundle, in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def themed(qapp):
    from mllab.ui.style.theme import apply_theme

    apply_theme(qapp)


@pytest.fixture
def memory_cap():
    """On Linux, taking over a gigabyte more is a MemoryError."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)
