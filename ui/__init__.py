"""The window and the command line draw scenes and edit the experiment."""
