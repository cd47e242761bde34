"""This package opens, imports, saves and recovers files, and loads the user's methods."""
