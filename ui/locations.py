"""Where the bundled files are, in a checkout and in an installed package alike."""

from pathlib import Path

RESOURCES = Path(__file__).parents[1] / "resources"
