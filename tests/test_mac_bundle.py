"""What can be known of the Mac's application without a Mac."""

import json
import os
import plistlib
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from PIL import Image

from mllab.files.experiment_file import SUFFIX
from mllab.lessons.lesson import LESSON_SUFFIX

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the launcher is a shell script")

PROBE = (
    "import json, os, sys; print(json.dumps([os.getpid(), sys.orig_argv[0], sys.executable, sys.prefix, os.getcwd()]))"
)
DOUBLE_CLICKS = """
import sys
from PySide6.QtCore import QUrl
from PySide6.QtGui import QFileOpenEvent
from mllab.ui.shell.application import Application
sys.platform = "darwin"
app = Application()
assert app.arguments()[-1] == "table.csv"
app.sendEvent(app, QFileOpenEvent("/early.mllab"))
app.open_files_with(print)
app.sendEvent(app, QFileOpenEvent(QUrl("mailto:nobody")))
app.sendEvent(app, QFileOpenEvent("/a late one.mllesson"))
"""


@pytest.fixture
def mac(monkeypatch):
    """The bundle gets a Python, but none of the packages, which would need the network."""
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    from installers import mac

    monkeypatch.setattr(mac, "_fill", lambda resources, _: venv.create(resources / "lab", symlinks=True))
    return mac


def test_the_launcher_becomes_the_bundles_python_even_after_a_move(mac, tmp_path):
    mac.install(tmp_path / "Applications" / "mllab.app")
    contents = (tmp_path / "Applications").rename(tmp_path / "Zoë's $own apps") / "mllab.app" / "Contents"
    (contents / "Resources" / "start.py").write_text(PROBE)
    launcher = contents / "MacOS" / plistlib.loads((contents / "Info.plist").read_bytes())["CFBundleExecutable"]
    started = subprocess.Popen([launcher], cwd="/", env={"HOME": str(tmp_path)}, stdout=subprocess.PIPE)
    pid, *paths = json.loads(started.communicate()[0])
    lab = contents / "Resources" / "lab"
    assert pid == started.pid
    assert list(map(Path, paths)) == [contents / "MacOS" / "python", lab / "bin" / "python", lab, tmp_path]


def test_the_bundle_claims_the_files_that_the_lab_writes(mac):
    listed = mac.description()
    claimed = {kind for each in listed["CFBundleDocumentTypes"] for kind in each["LSItemContentTypes"]}
    declared = {
        each["UTTypeIdentifier"]: each["UTTypeTagSpecification"] for each in listed["UTExportedTypeDeclarations"]
    }
    assert {"." + declared[kind]["public.filename-extension"][0] for kind in claimed} == {SUFFIX, LESSON_SUFFIX}


def test_the_icon_is_a_macs(mac, tmp_path):
    from installers.icon import write_icns

    write_icns(tmp_path / "mllab.icns")
    with Image.open(tmp_path / "mllab.icns") as icon:
        assert icon.format == "ICNS"
        assert icon.convert("RGBA").getpixel((110, 400)) == (0x00, 0x72, 0xB2, 255)


def test_a_failed_update_keeps_the_lab_and_removing_leaves_nothing(mac, tmp_path, monkeypatch):
    app = tmp_path / "mllab.app"
    mac.install(app)
    mac.install(app)
    monkeypatch.setattr(mac, "_fill", lambda *_: sys.exit("no network"))
    with pytest.raises(SystemExit, match="no network"):
        mac.install(app)
    assert (app / "Contents" / "MacOS" / "python").exists()
    mac.uninstall(app)
    assert list(tmp_path.iterdir()) == []


def test_another_application_of_that_name_is_left_alone(mac, tmp_path):
    (tmp_path / "mllab.app").mkdir()
    for command in (mac.install, mac.uninstall):
        with pytest.raises(SystemExit, match="left as it is"):
            command(tmp_path / "mllab.app")


def test_a_double_clicked_file_is_opened_even_if_it_came_before_the_window():
    command = [sys.executable, "-P", "-c", DOUBLE_CLICKS, "table.csv"]
    assert subprocess.check_output(command, text=True).splitlines() == ["/early.mllab", "/a late one.mllesson"]
