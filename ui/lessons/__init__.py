"""This package browses lessons, runs them in a column, and makes new ones."""
