"""The window and the command line. They draw scenes and edit the experiment."""
