"""The lab puts the canvas, the panels and the controls together, and keeps them live."""
