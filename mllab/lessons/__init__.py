"""Lessons: their files, the scenes that they set up, and the conditions that check them."""
