"""Numba for the few loops that are sequential by nature.

A loop is ordinary Python, and is compiled when first called. The window's worker cannot wait for that,
so it runs the same source interpreted until `python -m mllab.worker.precompile` has filled the cache.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_INTERPRETER_SLOWDOWN = 300
_SECONDS_TO_LOAD_NUMBA = 0.3


class Loop(Generic[Arguments, Result]):
    """A function with the Numba signature that it is compiled for."""

    every: ClassVar[list["Loop[..., Any]"]] = []
    may_compile: ClassVar[Callable[[], bool]] = lambda: True
    while_compiling: ClassVar[Callable[[], AbstractContextManager[None]]] = nullcontext
    _seconds_forgone: ClassVar[float] = 0.0
    _known_helpers: ClassVar[set[Callable[..., Any]]] = set()

    def __init__(self, source: Callable[Arguments, Result], signature: str, allocates: bool = True) -> None:
        self.source = source
        self._signature = signature
        self._allocates = allocates
        self._machine_code: Callable[Arguments, Result] | None = None
        Loop.every.append(self)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if self._machine_code is None and Loop.may_compile():
            self.compile()
        if self._machine_code is not None:
            return self._machine_code(*args, **kwargs)
        with np.errstate(all="ignore"):
            return self.source(*args, **kwargs)

    def affordable(self, work: int) -> int:
        """How much to ask of one call, if `work` is what compiled code does in a few milliseconds."""
        return work if self._machine_code or Loop.may_compile() else work // _INTERPRETER_SLOWDOWN

    def is_worth_loading(self, seconds_saved: float) -> bool:
        """Tell whether to call a loop that NumPy can stand in for, if this call would be so much the faster.

        Such loops wait until doing without them has cost as much as loading Numba, so a short job never loads it.
        """
        if self._machine_code is not None:
            return True
        Loop._seconds_forgone += seconds_saved
        return Loop._seconds_forgone > _SECONDS_TO_LOAD_NUMBA and Loop.may_compile()

    def compile(self) -> None:
        """Compile the loop, or load it from the cache."""
        if self._machine_code is None:
            with Loop.while_compiling():
                self._machine_code = self._compiled()

    def _compiled(self) -> Any:
        import numba
        from numba.extending import register_jitable

        helpers = _helpers_of(self.source)
        for helper in helpers - Loop._known_helpers:
            register_jitable(error_model="numpy", forceinline=True)(helper)
            Loop._known_helpers.add(helper)
        # Numba's cache watches the loop's own file alone, so the name carries the helpers' files too.
        files = sorted({inspect.getfile(function) for function in {self.source, *helpers}})
        digest = hashlib.sha256(b"".join(Path(file).read_bytes() for file in files)).hexdigest()
        self.source.__qualname__ = f"{self.source.__name__}_{digest[:12]}"
        jit = partial(numba.njit, nogil=True, error_model="numpy", _nrt=self._allocates)
        # Numba raises RuntimeError if it finds no folder that it can write to.
        with suppress(OSError, RuntimeError):
            folder = Path(jit(cache=True)(self.source).stats.cache_path)
            with _sealed(folder, self.source.__qualname__):
                return jit(self._signature, cache=True)(self.source)
        return jit(self._signature)(self.source)


def compiled(
    signature: str, allocates: bool = True
) -> Callable[[Callable[Arguments, Result]], Loop[Arguments, Result]]:
    """Mark a loop for Numba. The plain functions that it calls are compiled with it.

    If the loop `allocates` no arrays, Numba need not count references to those that it hands to its helpers.
    """
    return lambda source: Loop(source, signature, allocates)


@contextmanager
def _sealed(folder: Path, name: str) -> Iterator[None]:
    """Drops a loop's cache unless it is as it was left. Numba would run damaged machine code, and crash."""

    def files() -> list[Path]:
        return sorted(folder.glob(f"*.{name}-*.nb[ic]"))

    def checksum() -> bytes:
        return hashlib.sha256(b"".join(file.read_bytes() for file in files())).digest()

    seal = folder / f"{name}.sha256"
    expected = seal.read_bytes() if seal.exists() else None
    if checksum() != expected:
        for file in files():
            file.unlink(missing_ok=True)
    yield
    if (found := checksum()) != expected:
        seal.write_bytes(found)


def _helpers_of(function: Callable[..., Any]) -> set[Callable[..., Any]]:
    named = (function.__globals__.get(name) for name in function.__code__.co_names)
    direct: list[Callable[..., Any]] = [value for value in named if isinstance(value, FunctionType)]
    return {helper for value in direct for helper in (value, *_helpers_of(value))}
