"""This package holds the open experiment, its history, and the ways to the workers."""
