"""`desktop.py install FOLDER` tells a Linux user's desktop of the lab in that folder, and `uninstall` undoes it."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

_PLACES = {"mllab.desktop": "applications", "mllab.xml": "mime/packages", "mllab.svg": "icons/hicolor/scalable/apps"}


def _data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


def _command() -> Path:
    return Path.home() / ".local" / "bin" / "mllab"


def _is_a_package(command: Path) -> bool:
    """Tell a link to a package's folder, which may have been moved since, from a command such as pipx's."""
    return command.is_symlink() and (not command.exists() or (command.resolve().parent / "runtime/start.py").exists())


def _quoted(path: Path) -> str:
    """A desktop entry escapes an argument once for its quotes, and once more as a string."""
    argument = re.sub(r'["`$\\]', r"\\\g<0>", str(path))
    return '"' + argument.replace("\\", "\\\\").replace("%", "%%") + '"'


def _refresh() -> None:
    for program, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if not shutil.which(program):
            print(f"{program} is not installed, so a double click on a file may not follow this change.")
        elif (_data_folder() / folder).is_dir():
            subprocess.run([program, _data_folder() / folder], check=True)


def install(folder: Path) -> None:
    for name, place in _PLACES.items():
        text = (folder / "share" / name).read_text(encoding="utf-8")
        (_data_folder() / place).mkdir(parents=True, exist_ok=True)
        text = text.replace("@COMMAND@", _quoted(folder / "mllab"))
        (_data_folder() / place / name).write_text(text, encoding="utf-8", errors="surrogateescape")
    _refresh()
    print("mllab is in your menu. It runs from this folder, so install again if you move it.")
    command = _command()
    if _is_a_package(command):
        command.unlink()
    if command.exists():
        print(f"{command} is another program's, and was left alone.")
        return
    command.parent.mkdir(parents=True, exist_ok=True)
    command.symlink_to(folder / "mllab")
    if str(command.parent) not in os.get_exec_path():
        print(f"For the mllab command, add {command.parent} to your PATH. Many systems do so when you next log in.")


def uninstall(cache: Path) -> None:
    for name, place in _PLACES.items():
        (_data_folder() / place / name).unlink(missing_ok=True)
    _refresh()
    if _is_a_package(_command()):
        _command().unlink()
    if cache.exists():
        shutil.rmtree(cache)
    print(
        f"mllab is out of your menu, and you may delete its folder. Your progress stays in {_data_folder() / 'mllab'}."
    )


if __name__ == "__main__":
    if sys.argv[1] == "install":
        from mllab.ui.system_libraries import advice, missing_libraries

        install(Path(sys.argv[2]))
        if missing := missing_libraries(x11=not os.environ.get("WAYLAND_DISPLAY")):
            sys.exit(advice(missing))
    else:
        uninstall(runpy.run_path(str(Path(__file__).with_name("start.py")))["cache_folder"]())
