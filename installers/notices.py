"""A package carries the licence of all that is in it, in one folder with a list."""

import json
import shutil
import sys
from dataclasses import dataclass
from importlib.metadata import Distribution, distributions
from pathlib import Path

from .tools import HERE, ROOT

# These wheels name a licence and lack its text.
_LACKING = {
    "pyside6_essentials": ("LGPL-3.0.txt", "GPL-3.0.txt"),
    "shiboken6": ("LGPL-3.0.txt", "GPL-3.0.txt"),
    "latex2mathml": ("MIT.txt",),
}
_PREFACE = """\
mllab is packaged with the software below. Each has a folder here with its licence.

Qt, PySide6 and Shiboken are used unchanged under the LGPL, version 3. They are separate libraries in the folder
"runtime", which you may replace. Their source is published by The Qt Company, at https://download.qt.io.
The folder "mllab" has the licences of the lab's fonts and the credits of its data. The fonts in ziamath (STIX Two
Math, under the SIL Open Font License) and in ziafont (DejaVu Sans) are under the same two licences.
"""


@dataclass(frozen=True)
class Notice:
    name: str
    version: str
    licence: str
    files: dict[str, Path]
    """Each file is listed under the name that its copy gets."""


def _files_in(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def of_conda(records: Path, runtime: Path) -> list[Notice]:
    """List the conda packages of which a program or a library is left in the pruned runtime."""
    left = {path.name for path in runtime.rglob("*") if "site-packages" not in path.parts}
    notices = []
    for file in records.glob("*.json"):
        record = json.loads(file.read_bytes())
        names = {Path(each).name for each in record["files"] if ".so" in each or each.endswith(".dll")}
        if names & left:
            texts = _files_in(Path(record["extracted_package_dir"]) / "info" / "licenses")
            notices.append(Notice(record["name"], record["version"], record["license"], texts))
    return notices


def _of_wheel(wheel: Distribution) -> Notice:
    name = wheel.name.lower().replace("-", "_")
    words = ("licen", "copying", "notice", "sboms")
    named = [file for file in wheel.files or () if any(word in str(file).lower() for word in words)]
    files = {"/".join(file.parts[1:]): Path(file.locate()) for file in named if file.suffix != ".py"}
    files = {place: path for place, path in files.items() if path.is_file()}
    if name in _LACKING:
        files |= {text: HERE / "licences" / text for text in _LACKING[name]}
        files |= {file.name: Path(file.locate()) for file in wheel.files or () if file.name == "METADATA"}
    stated = wheel.metadata.get_all("License-Expression") or wheel.metadata.get_all("License") or [""]
    is_a_name = 0 < len(stated[0]) < 80
    return Notice(name, wheel.version, stated[0] if is_a_name else "see its folder", files)


def of_wheels(site: Path) -> list[Notice]:
    return [_of_wheel(wheel) for wheel in distributions(path=[str(site)]) if wheel.name != "mllab"]


def write_notices(folder: Path, notices: list[Notice]) -> None:
    if bare := [notice.name for notice in notices if not notice.files]:
        sys.exit(f"No licence came with {', '.join(bare)}. Add its text to installers/licences and to notices.py.")
    own = [*ROOT.glob("resources/fonts/LICENSE*"), ROOT / "resources" / "data" / "CREDITS.md"]
    copies = {f"mllab/{path.name}": path for path in own}
    copies |= {f"{notice.name}/{place}": path for notice in notices for place, path in notice.files.items()}
    for place, path in copies.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / place)
    lines = sorted(f"{notice.name} {notice.version}: {notice.licence}" for notice in notices)
    (folder / "README.txt").write_text("\n".join([_PREFACE, *lines, ""]), encoding="utf-8")
