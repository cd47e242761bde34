"""The modules beside a student's file that it imports. They are read with the file, and run as they were read."""

import ast
import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType


@dataclass(frozen=True)
class Helper:
    path: Path
    text: str


def helpers_of(script: Path) -> tuple[Helper, ...]:
    """Read the modules beside the script that it imports anywhere, and those that they import. Nothing is run."""
    folder = script.parent
    waiting = [script]
    texts: dict[Path, str] = {}
    while waiting:
        path = waiting.pop()
        if path in texts:
            continue
        try:
            texts[path] = decode_source(path.read_bytes())
        except (OSError, SyntaxError, UnicodeError):
            # Python's own import will name what is wrong with it.
            continue
        for dots, name in _imports(texts[path]):
            start = path.parents[min(dots, len(path.parents)) - 1] if dots else folder
            waiting += _files_of(name, start)
    return tuple(Helper(path, text) for path, text in sorted(texts.items()) if path != script)


@lru_cache(maxsize=64)
def _imports(text: str) -> list[tuple[int, str]]:
    """List each imported name that may be a module's, with the number of dots before it."""
    names: list[tuple[int, str]] = []
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(text)):
            match node:
                case ast.Import():
                    names += [(0, each.name) for each in node.names]
                case ast.ImportFrom():
                    names += [(node.level, f"{node.module or ''}.{each.name}".lstrip(".")) for each in node.names]
                case ast.Call(args=[ast.Constant(str(name))]) if "import" in ast.unparse(node.func):
                    names.append((0, name))
    return [(dots, name) for dots, name in names if name.partition(".")[0] != "mllab"]


def _files_of(name: str, folder: Path) -> Iterator[Path]:
    """List the paths where the module, and the packages that hold it, would be."""
    for part in name.split("."):
        yield folder / f"{part}.py"
        folder /= part
        yield folder / "__init__.py"


class _AsRead(SourceFileLoader):
    """This loader runs a helper's text as it was read.

    Python's own cache would miss an edit that keeps the size and comes within the same second.
    """

    def __init__(self, name: str, helper: Helper) -> None:
        super().__init__(name, str(helper.path))
        self._helper = helper

    def get_code(self, name: str) -> CodeType:
        return compile(self._helper.text, self.path, "exec")


class _Finder:
    """The finder serves the helpers of one script at a time, since two scripts may have helpers of the same name."""

    def __init__(self) -> None:
        self._script: object = None
        self._helpers: dict[Path, Helper] = {}
        self._added_folder = ""
        self._imported: set[str] = set()

    def serve(self, script: object, folder: Path, helpers: Sequence[Helper]) -> None:
        if script == self._script:
            return
        self._forget()
        self._script = script
        self._helpers = {helper.path: helper for helper in helpers}
        if str(folder) not in sys.path:
            self._added_folder = str(folder)
            sys.path.append(self._added_folder)
        if self not in sys.meta_path:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        importlib.invalidate_caches()

    def _forget(self) -> None:
        # A package goes with its modules, since it holds on to them.
        for name in [name for name in sys.modules if name.partition(".")[0] in self._imported]:
            del sys.modules[name]
        self._imported.clear()
        if self._added_folder and self._added_folder in sys.path:
            sys.path.remove(self._added_folder)
        self._added_folder = ""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if self._helpers else None
        if not spec or not spec.origin or Path(spec.origin) not in self._helpers:
            return None
        spec.loader = _AsRead(name, self._helpers[Path(spec.origin)])
        self._imported.add(name.partition(".")[0])
        return spec


FINDER = _Finder()
