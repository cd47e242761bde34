"""The process that computes for the window, and its messages."""
