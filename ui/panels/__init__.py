"""The three panels under the canvas."""
