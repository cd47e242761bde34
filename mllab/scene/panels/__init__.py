"""The panels under the canvas. Each turns a moment into a figure or a listing."""
