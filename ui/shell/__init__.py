"""The shell is the main window round the lab: menus, bars, keys and presenting."""
