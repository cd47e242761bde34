"""Both packages have a runtime: a Python of their own, with mllab and what pyproject.toml says that it needs."""

import shutil
from pathlib import Path

from .notices import of_conda, of_wheels, write_notices
from .pruning import prune_packages
from .tools import HERE, Builder, say


def fill(runtime: Path, site: Path, platform: str, work: Path, scripts: list[str]) -> None:
    """Complete a pruned Python, whose conda records have been moved to the folder for work."""
    say("Installing mllab and its wheels…")
    builder = Builder(work / "builder")
    # A package has no pip, so it brings what Parquet files need.
    builder.install(site, platform, f"mllab[parquet] @ {builder.wheel(work / 'source').as_uri()}")
    write_notices(runtime.parent / "licences", [*of_conda(work / "conda-meta", runtime), *of_wheels(site)])
    prune_packages(site)
    say("Writing bytecode…")
    builder.compile(runtime)
    for name in scripts:
        shutil.copy(HERE / "shipped" / name, runtime)


def isolate(file: Path, folders: list[str]) -> None:
    """With a ._pth file, Python ignores PYTHONPATH, PYTHONHOME, the registry and the user's site, in workers too."""
    file.write_text("\n".join([*folders, ""]), encoding="utf-8")
