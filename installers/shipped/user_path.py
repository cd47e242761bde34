"""`user_path.py add FOLDER` puts a folder on the Windows user's PATH, and `user_path.py remove FOLDER` takes it off.

NSIS would cut a long PATH short, so the installer leaves this to Python.
"""

import sys


def changed(path: str, folder: str, wanted: bool) -> str:
    """All other entries stay as they are written, even empty ones."""
    entries = path.split(";") if path else []
    others = [entry for entry in entries if entry.rstrip("\\").lower() != folder.lower()]
    return ";".join([*others, folder] if wanted else others)


if __name__ == "__main__" and sys.platform == "win32":
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            before, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            before = ""
            kind = winreg.REG_EXPAND_SZ
        if after := changed(before, sys.argv[2], wanted=sys.argv[1] == "add"):
            winreg.SetValueEx(key, "Path", 0, kind, after)
        elif before:
            winreg.DeleteValue(key, "Path")
