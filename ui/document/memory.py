"""The lab remembers a few things between runs, in the user's own folder."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths

_MOST_RECENT = 10


def own_folder() -> Path:
    usual = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)) / "mllab"
    return Path(os.environ.get("MLLAB_HOME") or usual)


def settings() -> QSettings:
    return QSettings(str(own_folder() / "settings.ini"), QSettings.Format.IniFormat)


def recent_files() -> list[Path]:
    names = settings().value("recent", [], list)
    return [Path(str(name)) for name in names] if isinstance(names, list) else []


def remember_file(path: Path) -> None:
    settings().setValue("recent", [str(each) for each in dict.fromkeys([path, *recent_files()])][:_MOST_RECENT])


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
