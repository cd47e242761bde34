"""The panels under the canvas. Each turns a render context into a figure or a listing."""
