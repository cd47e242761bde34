"""The bars and side columns around the canvas."""
