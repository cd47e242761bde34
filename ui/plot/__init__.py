"""This package draws the core's plain geometry."""
