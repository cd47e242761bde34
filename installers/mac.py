"""`python3 run.py install` puts the lab into ~/Applications/mllab.app, with its own Python packages.

The lab is copied in, because macOS keeps a program out of Downloads, Desktop and Documents, where a clone often lies.
This file uses the standard library alone.
"""

import argparse
import platform
import plistlib
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from .tools import HERE, ROOT, VERSION, call, copy_of_source, remove, say

_IDENTIFIER = "org.mllab.lab"
_DOCUMENTS = {"mllab": "experiment", "mllesson": "lesson"}
_REGISTER = "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister"
# macOS sends a double-clicked file to the process that it started, and knows that process by its program's path.
# So Python takes the script's place, by a link inside the bundle. The variable leads it to the lab's packages.
_LAUNCHER = """#!/bin/sh
contents=$(cd "$(dirname "$0")/.." && pwd)
export __PYVENV_LAUNCHER__="$contents/Resources/lab/bin/python"
cd
exec "$contents/MacOS/python" "$contents/Resources/start.py" --clicked
"""


def description() -> dict[str, object]:
    """Describe the lab and its documents to the Finder."""
    return {
        "CFBundleName": "mllab",
        "CFBundleIdentifier": _IDENTIFIER,
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "mllab",
        "CFBundleIconFile": "mllab.icns",
        "CFBundleVersion": VERSION,
        "CFBundleShortVersionString": VERSION,
        "NSHighResolutionCapable": True,
        # A script would otherwise be started as an Intel program, which cannot load Apple silicon's wheels.
        "LSArchitecturePriority": [platform.machine()],
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": f"mllab {kind}",
                "CFBundleTypeRole": "Editor",
                "CFBundleTypeIconFile": "mllab.icns",
                "LSHandlerRank": "Owner",
                "LSItemContentTypes": [f"org.mllab.{kind}"],
            }
            for kind in _DOCUMENTS.values()
        ],
        "UTExportedTypeDeclarations": [
            {
                "UTTypeIdentifier": f"org.mllab.{kind}",
                "UTTypeDescription": f"mllab {kind}",
                "UTTypeConformsTo": ["public.data", "public.content"],
                "UTTypeTagSpecification": {"public.filename-extension": [suffix]},
            }
            for suffix, kind in _DOCUMENTS.items()
        ],
    }


def _interpreter() -> Path:
    """In a framework, as from python.org or Homebrew, bin/python is a stub that would leave the bundle."""
    if framework := sysconfig.get_config_var("PYTHONFRAMEWORK"):
        return Path(sys.base_prefix, "Resources", "Python.app", "Contents", "MacOS", framework)
    return Path("..", "Resources", "lab", "bin", "python")


def write_launcher(app: Path) -> None:
    programs = app / "Contents" / "MacOS"
    programs.mkdir()
    (programs / "python").symlink_to(_interpreter())
    (programs / "mllab").write_text(_LAUNCHER, encoding="utf-8")
    (programs / "mllab").chmod(0o755)
    shutil.copy(HERE / "shipped" / "start.py", app / "Contents" / "Resources")
    (app / "Contents" / "Info.plist").write_bytes(plistlib.dumps(description()))


def _fill(resources: Path, source: Path) -> None:
    python = resources / "lab" / "bin" / "python"
    call(sys.executable, "-m", "venv", resources / "lab")
    project = f"{copy_of_source(source)}[parquet]"
    if subprocess.call([python, "-m", "pip", "install", "--quiet", "--only-binary=:all:", project]):
        sys.exit(
            "pip's message is above. If it found no wheel, use Python 3.13, which suits macOS 13 and Intel Macs too."
        )
    draw = "import sys; from installers.icon import write_icns; write_icns(sys.argv[1])"
    subprocess.check_call([python, "-c", draw, resources / "mllab.icns"], cwd=ROOT)


def _refuse_anothers(app: Path) -> None:
    listed = app / "Contents" / "Info.plist"
    if app.exists() and not (listed.is_file() and _IDENTIFIER.encode() in listed.read_bytes()):
        sys.exit(f"{app} was not installed by this command, so it is left as it is. Move it away first.")


def install(app: Path) -> None:
    """An earlier lab gives way only once the new one is whole."""
    _refuse_anothers(app)
    app.parent.mkdir(exist_ok=True)
    say("Installing the lab and its Python packages. This takes a minute or two.")
    with tempfile.TemporaryDirectory(prefix=".mllab-", dir=app.parent) as work:
        fresh = Path(work, "fresh")
        _fill(fresh / "Contents" / "Resources", Path(work, "source"))
        write_launcher(fresh)
        remove(app)
        fresh.rename(app)
    say(f"Installed {app}. To remove it, move it to the Bin, or run: python3 run.py install --remove")


def uninstall(app: Path) -> None:
    _refuse_anothers(app)
    if not app.exists():
        sys.exit(f"There is no {app} to remove.")
    remove(app)
    say(f"Removed {app}. Your experiments, lessons and settings are kept.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py install", description="Put the lab among a Mac's applications.")
    parser.add_argument("--remove", action="store_true", help="take it away again")
    arguments = parser.parse_args()
    app = Path.home() / "Applications" / "mllab.app"
    if sys.platform != "darwin":
        sys.exit("This command is for a Mac. For Windows and Linux, see `python3 run.py package --help`.")
    elif arguments.remove:
        uninstall(app)
    else:
        install(app)
        call(_REGISTER, "-f", app)


if __name__ == "__main__":
    main()
