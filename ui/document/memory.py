"""The lab remembers a few things between runs, in the user's own folder."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

_MOST_RECENT = 10
_MOST_LESSONS = 40


def own_folder() -> Path:
    usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)) / "mllab"
    return Path(os.environ.get("MLLAB_HOME") or usual)


def settings() -> QSettings:
    return QSettings(str(own_folder() / "settings.ini"), QSettings.Format.IniFormat)


def drafts_folder() -> Path:
    return own_folder().absolute() / "drafts"


def progress_folder() -> Path:
    return own_folder() / "progress"


def _paths_under(key: str) -> list[Path]:
    names = settings().value(key, [], list)
    return [Path(str(name)) for name in names] if isinstance(names, list) else []


def _put_first(key: str, path: Path, most: int) -> None:
    settings().setValue(key, [str(each) for each in dict.fromkeys([path, *_paths_under(key)])][:most])


def recent_files() -> list[Path]:
    return _paths_under("recent")


def remember_file(path: Path) -> None:
    _put_first("recent", path, _MOST_RECENT)


def opened_lessons() -> list[Path]:
    return _paths_under("lessons")


def remember_lesson(path: Path) -> None:
    _put_first("lessons", path.absolute(), _MOST_LESSONS)


def remembered_share(name: str, usual: float) -> float:
    try:
        share = float(str(settings().value(f"split/{name}")))
    except ValueError:
        return usual
    return share if 0 < share < 1 else usual


def remember_shares(shares: dict[str, float]) -> None:
    memory = settings()
    for name, share in shares.items():
        memory.setValue(f"split/{name}", share)
