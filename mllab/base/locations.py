"""Where the bundled files are."""

from pathlib import Path

# In a checkout the resources stand beside the package; installed, within it.
_PACKAGE = Path(__file__).parents[1]
RESOURCES = (_PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent) / "resources"
