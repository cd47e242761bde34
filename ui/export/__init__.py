"""Pictures, tables and scripts from an experiment, for the window and for `mllab render` alike."""
