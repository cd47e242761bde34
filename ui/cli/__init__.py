"""This package is the command line. It imports Qt only to open a window or to draw a picture."""

from .entry import main

__all__ = ["main"]
