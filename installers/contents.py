"""The installer knows each of its files by name, so that it neither replaces nor removes one of the user's."""

from pathlib import Path


def nsis_lists(folder: Path) -> str:
    """Write NSIS macros, each of which applies the macro that it is given to some paths within the package."""
    # Reversed, a folder comes after all that it holds.
    paths = sorted((path.relative_to(folder) for path in folder.rglob("*")), reverse=True)
    plain = [path for path in paths if "__pycache__" not in path.parts]
    lists = {
        "EachFile": [path for path in plain if (folder / path).is_file()],
        "EachCache": [path for path in paths if path.name == "__pycache__"],
        "EachFolder": [path for path in plain if (folder / path).is_dir()],
    }
    lines = []
    for name, listed in lists.items():
        lines.append(f"!macro {name} DO")
        lines += [f'  !insertmacro ${{DO}} "{_written(path)}"' for path in listed]
        lines.append("!macroend")
    return "\n".join([*lines, ""])


def _written(path: Path) -> str:
    return "\\".join(path.parts).replace("$", "$$")
