"""This package makes pictures, tables and scripts from an experiment, for the window and `mllab render` alike."""
