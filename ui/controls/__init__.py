"""The controls fill the columns on both sides of the canvas."""
