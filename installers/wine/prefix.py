"""A new Wine prefix is given what Windows 10 has and Wine 8 lacks. The package itself is not changed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ..tools import call, conda, emptied

_USER = "Zoë Student"
_ICU = 78
# Wine must not fetch Mono and Gecko, nor debug a crash, nor add to the real menu. NumPy needs Microsoft's C library.
_OVERRIDES = "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b;mscms=n"
# A new Windows lacks the libraries of Visual C++, so Wine's copies must not stand in for any that the package lacks.
_NOT_IN_WINDOWS = "vcruntime140,vcruntime140_1,msvcp140,msvcp140_1,msvcp140_2,msvcp140_atomic_wait,vcomp140,concrt140"
_COLOUR_PROFILES = ("OpenColorProfileW", "CloseColorProfile", "GetColorProfileFromHandle", "WcsCreateIccProfile")


def _japanese_font() -> str:
    fonts = subprocess.check_output(["fc-list", "--format=%{file}\n", ":lang=ja:outline=true"], text=True).splitlines()
    if not fonts:
        sys.exit("This needs a Japanese font. On Debian or Ubuntu, run: sudo apt-get install fonts-ipafont-gothic")
    return min(fonts)


class Prefix:
    def __init__(self, work: Path, display: str) -> None:
        self._work = work
        self.folder = emptied(work / "prefix")
        self.drive = self.folder / "drive_c"
        self.home = self.drive / "users" / _USER
        self.program = self.home / "AppData" / "Local" / "Programs" / "mllab"
        self.cache = self.home / "AppData" / "Local" / "mllab" / "compiled"
        self.documents = self.home / "Documents"
        self.exercise = self.documents / "Übung 1"
        self.environment = {
            "PATH": os.environ["PATH"],
            # Wine would link the user's Documents to those in the real home.
            "HOME": str(emptied(work / "home")),
            "USER": _USER,
            "LANG": "C.UTF-8",
            "DISPLAY": display,
            "WINEPREFIX": str(self.folder),
            "WINEARCH": "win64",
            "WINEDEBUG": "-all,err+module",
            "WINEDLLOVERRIDES": f"{_OVERRIDES};{_NOT_IN_WINDOWS}=n",
        }

    def name(self, path: Path) -> str:
        """Give the name by which Windows knows a file on the prefix's drive."""
        return "C:\\" + "\\".join(path.relative_to(self.drive).parts)

    def shortcuts(self) -> list[Path]:
        return list(self.home.glob("AppData/Roaming/Microsoft/Windows/Start Menu/Programs/mllab*"))

    def start(self, *words: str | Path, folder: Path | None = None) -> "subprocess.Popen[str]":
        """Python under Wine needs pipes for its streams, and not files."""
        command = ["wine", *(self.name(word) if isinstance(word, Path) else word for word in words)]
        return subprocess.Popen(
            command,
            cwd=folder or self.folder,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )

    def run(self, *words: str | Path, folder: Path | None = None) -> str:
        process = self.start(*words, folder=folder)
        said = process.communicate(timeout=900)[0]
        if process.returncode:
            raise ChildProcessError(f"{' '.join(map(str, words))} ended with status {process.returncode}.\n{said}")
        return said

    def wait(self) -> None:
        """Wait until every Windows program has ended, and the registry is on the disk."""
        subprocess.run(["wineserver", "--wait"], env=self.environment, check=True, timeout=300)

    def stop(self) -> None:
        subprocess.call(["wineserver", "--kill"], env=self.environment)

    def boot(self) -> None:
        """Make a new Windows 10 in Wine."""
        font = _japanese_font()
        self.run("wineboot", "--init")
        shutil.copy(font, self.drive / "windows" / "Fonts")
        self.run("winecfg", "-v", "win10")
        self.wait()
        icu = conda(self._work / "icu", "win-64", "--no-deps", f"icu={_ICU}") / "Library" / "bin"
        for name in (f"icuuc{_ICU}.dll", f"icudt{_ICU}.dll"):
            shutil.copy(icu / name, self.drive / "windows" / "system32")
        # Windows has ICU's converters, which Qt calls, under names without a version.
        names = re.findall(rf"\b(ucnv_\w+)_{_ICU}\0".encode(), (icu / f"icuuc{_ICU}.dll").read_bytes())
        self._add_library("icuuc", {name: f"icuuc{_ICU}.{name}_{_ICU}" for name in map(bytes.decode, names)})
        self._add_library("bcryptprimitives", {"ProcessPrng": "advapi32.SystemFunction036"})
        self._add_library("mscms", dict.fromkeys(_COLOUR_PROFILES, "refuse"))

    def _add_library(self, name: str, functions: dict[str, str]) -> None:
        """Each function leads to another library's, or to `refuse`, which returns 0."""
        source, code, exports = (self._work / f"{name}.{suffix}" for suffix in ("s", "o", "def"))
        source.write_text(".globl refuse\nrefuse:\n  mov $0, %eax\n  ret\n")
        lines = [f"{function} = {target}" for function, target in functions.items()]
        exports.write_text("\n".join([f"LIBRARY {name}.dll", "EXPORTS", *lines, ""]))
        library = self.drive / "windows" / "system32" / f"{name}.dll"
        library.unlink(missing_ok=True)
        call("x86_64-w64-mingw32-as", source, "-o", code)
        call("x86_64-w64-mingw32-ld", "--shared", "--entry=0", code, exports, "-o", library)
