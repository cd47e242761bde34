"""From a model and a view to plain arrays that the window draws."""
